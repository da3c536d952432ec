"""What a table holds that would spoil a score: subjects, copies, drift, and inputs that restate the target."""
