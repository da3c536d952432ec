"""Trees grown one after another, each mending the mistakes of those before."""
