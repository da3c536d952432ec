"""Editing a table: the commands, their dialogs, and the strips around the table on the Data page."""
