"""The chart builder: from the columns in its slots to the picture that suits them."""
