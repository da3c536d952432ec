"""What Fitscope writes to disk."""
