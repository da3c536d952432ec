"""All presentation. Does no statistics."""
