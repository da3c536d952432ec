"""Drawing and exporting the engine's charts."""
