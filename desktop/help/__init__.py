"""The Help menu: the manual, the licences and About."""
