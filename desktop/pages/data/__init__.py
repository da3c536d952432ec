"""The Data page: the editable table, its steps and their dialog."""
