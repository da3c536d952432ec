"""Everything that differs between systems, and between a clone and a bundle."""
