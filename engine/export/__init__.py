"""What leaves Fitscope for other programs."""
