"""Tables: reading files, column kinds and summaries."""
