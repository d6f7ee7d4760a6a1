"""The one way into every command: logging, printing the result, and the exit status."""

import functools
import io
import logging
import sys
from collections.abc import Sequence

from absl import app, flags
from absl import logging as absl_logging
from absl.logging import converter

from launch.cli.calls import Subcommand
from launch.cli.hosts import among_hosts
from launch.cli.parsing import Parsed, parse
from launch.runtime import allocator, terminal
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
    _log_to_stderr()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # results hold users' words, whatever the locale
    program = str(registry.program)

    def parse_command(words: list[str]) -> Parsed:
        _define_jax_flags(words[1:])
        parsed = parse(registry, about, subcommands, words[1:])
        if parsed.subcommand.trains:
            allocator.keep_freed_memory()
        return parsed

    try:
        if argv is not None:  # a caller's process is not absl's to take over
            return _carry_out(program, parse(registry, about, subcommands, argv))
        try:
            app.call_after_init(_follow_verbosity)
            app.run(functools.partial(_carry_out, program), flags_parser=parse_command)
        except SystemExit as ending:  # which is how it gives the status
            return int(ending.code or 0)
    except (UserError, flags.Error, OSError) as error:
        _log.error("%s: error: %s", program, error)
        return 2
    except KeyboardInterrupt as error:
        _log.error("%s: interrupted", program)
        return int(getattr(error, "status", 130))


def _define_jax_flags(typed: list[str]) -> None:
    """Only if one is given, since JAX is slow to import."""
    words = flags.FLAGS.read_flags_from_files(typed, force_gnu=True)
    if any(word.startswith(("--jax_", "--nojax_")) for word in words):
        import jax

        jax.config.config_with_absl()


def _carry_out(program: str, parsed: Parsed) -> int:
    with among_hosts(program, parsed.hosts), explaining_buckets():
        output = parsed.subcommand.run(parsed.call, parsed.flags)
        _print(output.as_json(output.report) if parsed.json else output.as_text(output.report))
    return output.status


def _follow_verbosity() -> None:
    """By default the log has our progress, and only the warnings of libraries."""
    if flags.FLAGS["verbosity"].present:
        logging.getLogger("launch").setLevel(converter.absl_to_standard(flags.FLAGS.verbosity))
    else:
        absl_logging.set_verbosity(absl_logging.WARNING)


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
