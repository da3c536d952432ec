"""New columns by formula: text becomes a tree, which is worked out for whole columns at once."""
