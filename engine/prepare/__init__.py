"""From a table to a matrix: fitted on training rows and carried by the model."""
