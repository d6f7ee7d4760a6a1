"""A `train` command on a small regression. `--fault=STEP:SIGNAL` signals the process at a step."""

import dataclasses
import os
import sys

import jax
import jax.numpy as jnp
import numpy as np

from launch.cli import program, training
from launch.runtime import devices
from launch.settings.flags import DataFlags, flag, flag_set
from launch.tasks.registry import Registry
from launch.tasks.strings.task import TASK
from launch.training.experiment import Experiment, Sampler
from launch.training.task import Command

POINTS = np.random.default_rng(0).normal(size=(7, 3)).astype(np.float32)
FLAGS = (
    *("train", "--config=strings/smoke", "--config.steps=30", "--config.log_every=1"),
    *("--config.eval_every=10", "--config.checkpoint_every=5", "--json"),
)


def experiment(config, fault=""):
    def draw(rng, step, share):
        if fault.startswith(f"{step}:"):
            for number in fault.split(":")[1:]:
                os.kill(os.getpid(), int(number))
        return rng.normal(size=(config.batch_size, 3)).astype(np.float32)[share]

    def update(state, x, key):
        def loss(weights):
            return jnp.mean((x @ weights - x.sum(1) - jax.random.normal(key, (len(x),))) ** 2)

        value, grad = jax.value_and_grad(loss)(state["params"]["weights"])
        speed = 0.5 * state["speed"] + grad
        weights = state["params"]["weights"] - 0.01 * speed
        return {"params": {"weights": weights}, "speed": speed}, {"loss": value}

    def evaluate(params, split):
        miss = jax.jit(lambda weights, x: jnp.abs(x @ weights - x.sum(1)))
        misses = devices.batching(2).map(lambda x: miss(params["weights"], x), list(POINTS))
        return {"accuracy": -float(np.mean(misses)), "count": len(misses)}

    return Experiment(
        lambda key: {"params": {"weights": jax.random.normal(key, (3,))}, "speed": jnp.zeros(3)},
        *(Sampler(draw), update, evaluate, config.steps, {"val": 7, "test": 7}, "toy", {}),
    )


@flag_set
class FaultFlags(DataFlags):
    fault: str = flag("STEP:SIGNAL", default="")


def main(argv=None):
    task = dataclasses.replace(
        TASK,
        train=Command(FaultFlags, lambda: lambda config, flags: experiment(config, flags.fault)),
    )
    return program.run(Registry("l3", (task,)), None, training.SUBCOMMANDS, argv)


if __name__ == "__main__":
    sys.exit(main())
