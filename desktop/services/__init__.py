"""What every page is given: jobs, messages, the theme, dialogs, and opening and saving."""
