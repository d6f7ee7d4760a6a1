"""What a run leaves on disk: workdirs, checkpoints and exported models."""
