"""Find anything: one box for every command, picture, method, column and section of the manual."""
