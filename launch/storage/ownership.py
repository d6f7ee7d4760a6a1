"""One run at a time in a workdir, which all of that run's hosts must see."""

import contextlib
import secrets
import time
from collections.abc import Callable, Iterator

import filelock

from launch.data.files import JsonObject, is_remote, make_folder, write_whole
from launch.runtime import hosts
from launch.runtime.errors import UserError
from launch.storage import workdir

_SECONDS_TO_APPEAR = 10  # a network file system may show a new file late


@contextlib.contextmanager
def owning(run: workdir.Run, facts: JsonObject) -> Iterator[Callable[[], None]]:
    """Gives a check to make before each write.

    A lock refuses a second run. A bucket has no locks: there the second takes over, and the
    first stops at its next check.
    """
    folder, token = run.folder, hosts.from_first(secrets.token_hex(8)).encode()
    owner = folder / workdir.OWNER

    def is_ours() -> bool:
        return owner.exists() and owner.read_bytes() == token

    def take() -> None:
        workdir.check_usable(run)
        if not is_remote(folder):
            make_folder(folder)
            try:
                stack.enter_context(filelock.FileLock(folder / workdir.LOCK, timeout=0))
            except filelock.Timeout:
                raise UserError(
                    f"{folder}: another run is using this workdir; stop it, or choose another"
                ) from None
            workdir.check_usable(run)  # another may have come and gone
        workdir.claim(run, facts)
        workdir.go_on(run)
        write_whole(owner, token)

    def join() -> None:
        deadline = time.monotonic() + _SECONDS_TO_APPEAR
        while not is_ours():
            if time.monotonic() > deadline:
                raise UserError(
                    f"{folder} is not the folder that host 0 writes. All hosts must share the "
                    "workdir: use a gs:// path or a network file system"
                )
            time.sleep(0.2)
        workdir.check_usable(run, exactly=True)  # or hosts would log and save at different steps
        workdir.claim(run, facts)

    def check() -> None:
        if not is_ours():
            raise UserError(f"{folder}: another run has taken over this workdir, so this one stops")

    with contextlib.ExitStack() as stack:
        hosts.on_first(take)
        hosts.on_each(join)
        yield check
