"""Filling in a table's column, and marking its rows. Files and data frames share all of this."""
