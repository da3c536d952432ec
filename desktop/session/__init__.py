"""The tables, runs, selection and undo that the user is working on. Imports no Qt."""
