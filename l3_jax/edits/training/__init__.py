"""The generated tasks, the networks' training data, and scoring a model."""
