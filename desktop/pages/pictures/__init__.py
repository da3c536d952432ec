"""The panel in which every page shows its pictures."""
