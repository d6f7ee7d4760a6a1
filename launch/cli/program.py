"""The one way into every command: logging, printing the result, and the exit status."""

import gc
import io
import logging
import sys
from collections.abc import Sequence

from absl import flags

from launch.cli.calls import Subcommand
from launch.cli.hosts import among_hosts
from launch.cli.parsing import parse
from launch.runtime import terminal
from launch.runtime.errors import UserError, explaining_buckets
from launch.tasks.registry import Registry

_log = logging.getLogger(__name__)


def run(
    registry: Registry,
    about: str | None,
    subcommands: Sequence[Subcommand],
    argv: Sequence[str] | None,
) -> int:
    """Runs the subcommand that the arguments name, and gives the exit status."""
    gc.set_threshold(100_000)  # importing and tracing JAX make many objects and little garbage
    _log_to_stderr()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # results hold users' words, whatever the locale
    program = str(registry.program)
    try:
        parsed = parse(registry, about, subcommands, sys.argv[1:] if argv is None else argv)
        with among_hosts(program, parsed.hosts), explaining_buckets():
            output = parsed.subcommand.run(parsed.call, parsed.flags)
            _print(output.as_json(output.report) if parsed.json else output.as_text(output.report))
    except (UserError, flags.Error, OSError) as error:
        _log.error("%s: error: %s", program, error)
        return 2
    except KeyboardInterrupt as error:
        _log.error("%s: interrupted", program)
        return int(getattr(error, "status", 130))
    return output.status


def _print(result: str) -> None:
    try:
        print(terminal.printable(result), flush=True)
    except BrokenPipeError:  # the reader has had enough, as under `| head`
        terminal.discard(sys.stdout)


def _log_to_stderr() -> None:
    logger = logging.getLogger("launch")
    logger.handlers, logger.propagate = [terminal.LogHandler(sys.stderr)], False
    logger.handlers[0].setFormatter(terminal.LogFormatter())
    logger.setLevel(logging.INFO)
    logging.getLogger("gcsfs").setLevel(logging.CRITICAL)  # it logs each error that it raises
