"""Compare all, Tune and Find best."""
