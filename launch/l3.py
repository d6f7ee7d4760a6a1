"""The `l3` command."""

import sys
from collections.abc import Sequence

from launch.runtime.allocator import seldom_collecting
from launch.runtime.terminal import exiting_on_interrupt

_ABOUT = "Learn a concept from a few examples by searching for its description."


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a subcommand, by default that of this process's arguments, and gives the exit status."""
    with (
        exiting_on_interrupt("l3", is_command=argv is None),
        seldom_collecting(is_command=argv is None),
    ):
        from launch.cli import concepts, models, program, reproduce, training
        from launch.tasks.registry import Registry

        subcommands = (
            *training.SUBCOMMANDS,
            reproduce.SUBCOMMAND,
            models.EVAL,
            *concepts.SUBCOMMANDS,
            *models.SUBCOMMANDS,
        )
        return program.run(Registry("l3"), _ABOUT, subcommands, argv)


if __name__ == "__main__":
    sys.exit(main())
