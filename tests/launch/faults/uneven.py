"""A user's task whose seeds draw different lengths, pass through two stages and stop apart."""

import os
import signal
import sys

import jax
import jax.numpy as jnp
import numpy as np

from launch import Experiment, Sampler, run_task

PRESET = {
    **{"steps": 24, "batch_size": 6, "log_every": 4, "eval_every": 8, "checkpoint_every": 12},
    **{"lengths": (3, 5), "stopping_seed": -1, "diverging_seed": -1},
}


def make_experiment(config, data):
    def init(key):
        limit = 8 if config.seed == config.stopping_seed else 1000
        state = {"params": {"weight": jax.random.normal(key)}, "rate": jnp.float32(0.1)}
        return state | {"step": jnp.int32(0), "limit": jnp.int32(limit)}

    def draw(rng, step, share):
        is_training = callable(signal.getsignal(signal.SIGTERM))  # batches are also drawn before
        if is_training and os.environ.get("SIGNAL_AT") == f"{config.seed}:{step}":
            os.kill(os.getpid(), signal.SIGTERM)
        x = rng.normal(size=(config.batch_size, rng.choice(config.lengths))).astype(np.float32)
        if (config.seed, step) == (config.diverging_seed, 11):
            x *= np.inf
        return {"early" if step <= 18 else "late": x[share]}

    def update(state, batch, key):
        ((stage, x),) = batch.items()
        targets = 3 * x + jax.random.normal(key, x.shape)
        weight = state["params"]["weight"]
        loss, grad = jax.value_and_grad(lambda w: jnp.mean((w * x - targets) ** 2))(weight)
        changes = {"params": {"weight": weight - state["rate"] * grad}, "step": state["step"] + 1}
        return state | changes, {"loss": loss, stage: grad}

    return Experiment(
        init=init,
        batch=Sampler(draw),
        update=update,
        evaluate=lambda params, split: {"closeness": -abs(float(params["weight"]) - 3)},
        score="closeness",
        steps=config.steps,
        counts={"val": 1, "test": 1},
        fingerprint="a slope of 3",
        review=lambda state, scores: state | {"rate": state["rate"] / (2 - scores["closeness"])},
        has_converged=lambda state: bool(state["step"] >= state["limit"]),
    )


def main(argv=None, make=make_experiment):
    return run_task("uneven", {"toy": PRESET}, make, argv)


if __name__ == "__main__":
    sys.exit(main())
