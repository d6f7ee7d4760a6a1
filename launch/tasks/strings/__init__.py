"""The shell around string editing: its data, its experiment and its commands."""
