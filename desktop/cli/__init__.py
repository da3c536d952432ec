"""The `fitscope` command."""
