"""Few-shot ShapeWorld: its data sources, training, evaluation and inference."""
