"""The flags that join several hosts."""

import contextlib
import re

from launch.runtime.errors import UserError
from launch.settings.flags import flag, flag_set


@flag_set
class HostFlags:
    distributed: bool = flag(
        "join the other hosts of a TPU pod or Slurm job", default=False, action="store_true"
    )
    coordinator: str | None = flag("elsewhere: host 0's address", default=None, metavar="HOST:PORT")
    host_count: int | None = flag("with --coordinator", default=None, type=int, metavar="N")
    host_index: int | None = flag("with --coordinator; from 0", default=None, type=int, metavar="I")
    host_timeout: int = flag(
        "seconds to wait for a host that is absent or silent (default: 120)", default=120, type=int
    )


def among_hosts(program: str, flags: HostFlags) -> contextlib.AbstractContextManager[None]:
    """Joins the other hosts for a while, if the flags ask for that."""
    address, count, index = flags.coordinator, flags.host_count, flags.host_index
    if (address, count, index) == (None, None, None):
        if not flags.distributed:
            return contextlib.nullcontext()
    elif address is None or count is None or index is None:
        raise UserError("--coordinator, --host_count and --host_index go together")
    elif not (port := re.fullmatch(r".+:(\d{1,5})", address)) or not 0 < int(port[1]) < 2**16:
        raise UserError(f"--coordinator must be HOST:PORT, not {address!r}")
    elif not 0 <= index < count:
        raise UserError("--host_index must be at least 0 and less than --host_count")
    if not 1 <= flags.host_timeout <= 86_400:
        raise UserError("--host_timeout must be from 1 to 86400")
    from launch.runtime import hosts

    return hosts.joined(program, address, count, index, flags.host_timeout)
