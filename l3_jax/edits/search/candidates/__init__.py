"""Listing, on the host, the pieces whose text occurs in the output of every example."""
