"""How good a run is, whatever its method."""
