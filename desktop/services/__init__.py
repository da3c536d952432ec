"""What every page is given: jobs, messages, the theme, and opening and saving."""
