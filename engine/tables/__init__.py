"""Tables and their columns: values from text cells, kinds, meanings and summaries."""
