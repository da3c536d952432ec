"""What a report says, as blocks, and its HTML."""
