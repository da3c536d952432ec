"""What a report says, as plain blocks, and those blocks as HTML."""
