"""Treasure hunting: data, training, evaluation and timing."""
