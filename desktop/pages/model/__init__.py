"""The Model page: its forms and its list of runs."""
