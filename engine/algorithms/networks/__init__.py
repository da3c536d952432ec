"""Neural networks: their layers laid out, back-propagation, and the two catalogue entries."""
