"""Spreadsheet edits: its configs, its files and its commands."""
