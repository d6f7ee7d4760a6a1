"""The registry, and a folder for each task. `trees/` and `concepts.py` serve several."""
