"""What people mean by a column, beyond what its cells say: ticks, codes, worded scales and lists of choices."""
