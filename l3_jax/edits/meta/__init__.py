"""The baseline `meta`, which writes an output with no rule in between."""
