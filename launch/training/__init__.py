"""The `Task` and `Experiment` interfaces, and the one loop that trains them all."""
