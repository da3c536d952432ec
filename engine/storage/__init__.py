"""Models and projects as files: their schema, migrations and checks."""
