"""What every part shares: errors, notes, settings, tasks, work, and charts as data."""
