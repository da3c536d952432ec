"""Pictures of whole rows: a map of which are alike, and those that are like no others."""
