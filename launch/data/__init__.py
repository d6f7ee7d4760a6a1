"""Users' files and published data sets, whatever the task."""
