"""What a table holds that would spoil a score: subjects, copies, drift and leaks."""
