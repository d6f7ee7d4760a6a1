"""Kills a run at seeded moments, and compares its end with that of a run left alone.

    python -m tests.launch.faults.kills FOLDER KILLS MODULE ARGUMENT ...

Each attempt is a fork, which saves importing. This process itself never starts JAX's devices.
"""

import importlib
import json
import os
import random
import signal
import sys
import threading
from pathlib import Path

import jax

import launch.training.loop  # noqa: F401
from launch.storage.checkpoints import Checkpoints


def attempt(main, words, moment=None):
    """Whether it was killed. The moment is a count of changes to the workdir, and a delay."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL), status
        return bool(status)
    changes = 0

    def watch(event, details):
        nonlocal changes
        changing = event in ("os.rename", "os.mkdir", "os.remove", "shutil.rmtree")
        changing |= event == "open" and str(details[1])[0] in "wa"
        if changing and words[-1].removeprefix("--workdir=") in str(details[0]):
            changes += 1
            if changes == moment[0]:
                threading.Timer(moment[1], os.kill, (os.getpid(), signal.SIGKILL)).start()

    if moment:
        sys.addaudithook(watch)
    os.dup2(2, 1)
    os._exit(main(words))


def ending(folder):
    """In a process of its own, since TensorStore's threads do not survive a fork."""

    def write(_):
        found = [
            Checkpoints(folder / "checkpoints" / kind).restore() for kind in ("latest", "best")
        ]
        leaves = jax.tree.leaves([checkpoint.tree for checkpoint in found])
        (folder / "weights").write_bytes(b"".join(leaf.tobytes() for leaf in leaves))
        return 0

    attempt(write, [])
    scores = json.loads((folder / "results.json").read_text())["scores"]
    return (folder / "weights").read_bytes(), (folder / "metrics.jsonl").read_text(), scores


def run(root, wanted, module, *words):
    main, rng, root = importlib.import_module(module).main, random.Random(0), Path(root)
    attempt(main, [*words, f"--workdir={root / 'alone'}"])
    expected, kills, in_saves, same = ending(root / "alone"), 0, 0, []
    while kills < int(wanted):
        folder = root / f"killed{len(same)}"
        command = [*words, f"--workdir={folder}"]
        while attempt(
            main, command, kills < int(wanted) and (rng.randint(1, 60), rng.random() / 200)
        ):
            kills += 1
            in_saves += any(folder.glob("checkpoints/*/unfinished*"))
        same.append(ending(folder) == expected)
    print(json.dumps({"kills": kills, "in_saves": in_saves, "same": same}))


if __name__ == "__main__":
    run(*sys.argv[1:])
