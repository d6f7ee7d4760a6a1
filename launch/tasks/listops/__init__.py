"""ListOps: its files, its experiment and its commands."""
