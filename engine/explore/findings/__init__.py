"""What is worth a look in a table: patterns that chance would not give, each with a sentence and a chart."""
