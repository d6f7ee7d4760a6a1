"""What the tasks of `latent-tree` share."""
