"""The edits that made a model's columns, in a form that each export can repeat."""
