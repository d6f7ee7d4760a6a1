"""The task `terms`: semantic parsing from pairs of sentences and terms."""
