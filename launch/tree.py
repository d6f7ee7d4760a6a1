"""The `latent-tree` command."""

import sys
from collections.abc import Sequence

from launch.runtime.allocator import seldom_collecting
from launch.runtime.terminal import exiting_on_interrupt

_ABOUT = "Learn to parse from a task's answers alone, with no trees to learn from."


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a subcommand, by default that of this process's arguments, and gives the exit status."""
    with (
        exiting_on_interrupt("latent-tree", is_command=argv is None),
        seldom_collecting(is_command=argv is None),
    ):
        from launch.cli import models, program, reproduce, training, trees
        from launch.tasks.registry import Registry

        subcommands = (
            *training.SUBCOMMANDS,
            reproduce.SUBCOMMAND,
            *trees.SUBCOMMANDS,
            *models.SUBCOMMANDS,
        )
        return program.run(Registry("latent-tree"), _ABOUT, subcommands, argv)


if __name__ == "__main__":
    sys.exit(main())
