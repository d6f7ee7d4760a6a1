"""Each task's data and measures."""
