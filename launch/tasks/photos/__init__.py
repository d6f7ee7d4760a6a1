"""Photographs: name a concept from a few examples, and find it in a folder."""
