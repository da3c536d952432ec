"""What a forest or a bagged model can tell from the rows that each of its members left out."""
