"""What the tasks of `l3` share."""
