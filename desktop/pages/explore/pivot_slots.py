"""A place for a pivot table's fields: each is a chip, and more are dropped on it or picked from its list."""
