"""The main window, which assembles the rest."""
