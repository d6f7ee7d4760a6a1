"""Counts the kernels that each `paper` preset would run one after another, on an H100, without one.

See `make count-kernels`.
"""

import argparse
import functools
import re

import jax
from jax.sharding import SingleDeviceSharding

from launch import configs
from launch.runtime.precision import with_precision
from launch.tasks.listops.bench import workload
from tests.launch.faults.compiling import DEVICES, OPTIONS, largest_input
from tests.launch.faults.programs import programs
from tests.launch.faults.tasks import PAPER_TASKS

UNKNOWN_ROUNDS = 26  # of a loop whose length depends on the data, such as a tree's waves
_FREE = {"parameter", "constant", "tuple", "get-tuple-element", "bitcast"}
_COMPUTATION = re.compile(r"^(ENTRY )?%(\S+) [^\n]*\{\n(.*?)^\}", re.MULTILINE | re.DOTALL)
_OPERATION = re.compile(r" = .*? ([a-z][\w-]*)\(")


def count_kernels(text, unknown_rounds=UNKNOWN_ROUNDS):
    """Of compiled text. A loop counts its body at each round, and a choice its longest branch."""
    computations = _COMPUTATION.findall(text)
    lines = {name: body.splitlines() for _, name, body in computations}

    @functools.cache
    def of_computation(name):
        return sum(map(of_line, lines[name]))

    def of_line(line):
        found = _OPERATION.search(line)
        if not found or found[1] in _FREE:
            return 0
        if found[1] == "while":
            known = re.search(r'"known_trip_count":\{"n":"(\d+)"', line)
            rounds = int(known[1]) if known else unknown_rounds
            return rounds * of_computation(re.search(r"body=%([\w.-]+)", line)[1])
        if found[1] == "call":
            return of_computation(re.search(r"to_apply=%([\w.-]+)", line)[1])
        if found[1] == "conditional":
            # A choice by a number has branch_computations, and by a truth value true_ and false_.
            branches = re.search(r"(?:branch_computations|true_computation)=(.*)", line)[1]
            return max(map(of_computation, re.findall(r"%([\w.-]+)", branches)))
        return 1

    return next(of_computation(name) for is_entry, name, _ in computations if is_entry)


def listops_benchmarks(device, precision):
    """The two shapes that `latent-tree bench` times."""
    config, place = configs.load("listops/paper"), SingleDeviceSharding(device)
    for work, inputs, length in ("train", 64, 100), ("parse", 8, 1000):
        init, run, batch = workload(config, work, inputs, length)
        arguments = jax.tree.map(
            lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=place),
            (jax.eval_shape(init, jax.random.key(0)), batch),
        )
        yield work, jax.jit(with_precision(run, precision)).trace(*arguments)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=PAPER_TASKS)
    parser.add_argument("--precision", default="default")
    parser.add_argument("--rounds", type=int, default=UNKNOWN_ROUNDS)
    args = parser.parse_args()
    device = DEVICES["gpu"]()[0]
    print(f"1 x {device.device_kind}; {args.rounds} rounds for a loop of unknown length")
    print("task        program   kernels  largest input")
    for task in args.tasks:
        found = list(programs(task, [device], args.precision))
        if task == "listops":
            found += listops_benchmarks(device, args.precision)
        for name, traced in found:
            count = count_kernels(traced.lower().compile(OPTIONS["gpu"]).as_text(), args.rounds)
            print(f"{task:11} {name:8} {count:8}  {largest_input(name, traced)}", flush=True)


if __name__ == "__main__":
    main()
