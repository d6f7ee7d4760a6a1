"""Flags and subcommands. Each imports JAX only when it runs, so `--help` answers at once."""
