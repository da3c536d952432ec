"""Why a model answers as it does, found only by asking it, and so for every method alike."""
