"""The registry, and a folder for each task. `concepts/` and `trees/` serve several."""
