"""What a user can set: the fields of a config, and the flags of a command."""
