"""Pictures that belong to one method or family, named by its catalogue entry."""
