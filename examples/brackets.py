"""A task of one's own, in one file: are these brackets balanced? See docs/guides/new-task.md.

python examples/brackets.py train --config=brackets/quick --workdir=runs/brackets
"""

import itertools
import sys
from typing import Any

import jax
import numpy as np
import optax
from ml_collections import ConfigDict

from launch import Experiment, run_task
from tree_jax import Batch, Classifier, Composer, Frame, Parser, Trainer

PRESETS = {"quick": {"steps": 400, "eval_every": 100, "length": 14, "width": 16, "rate": 0.01}}


def make_splits(length: int) -> dict[str, Batch]:
    """All strings with as many ( as ), less enough unbalanced ones that half are balanced."""
    tokens = np.array(
        [text for text in itertools.product((0, 1), repeat=length) if 2 * sum(text) == length]
    )
    balanced = (np.cumsum(1 - 2 * tokens, 1) >= 0).all(1)
    rng = np.random.default_rng(0)
    others = rng.choice(np.flatnonzero(~balanced), balanced.sum(), replace=False)
    rows = rng.permutation([*np.flatnonzero(balanced), *others])
    parts = {"val": rows[0::10], "test": rows[1::10], "train": rows[np.arange(len(rows)) % 10 > 1]}
    return {
        name: Batch(tokens[part], np.full(len(part), length), balanced[part].astype(int))
        for name, part in parts.items()
    }


def make_experiment(config: ConfigDict, data: str) -> Experiment:
    splits = make_splits(config.length)
    model = Classifier(Parser(config.width), Composer(config.width), Frame(2, 2, 1.0))
    trainer = Trainer(model, optax.adam(config.rate), optax.adam(config.rate), updates=2)
    predict = jax.jit(model.predict)

    def batch(rng: np.random.Generator) -> Batch:
        rows = rng.integers(len(splits["train"].labels), size=config.batch_size)
        return Batch(*(field[rows] for field in splits["train"][:3]))

    def guess(params: Any, split: str) -> np.ndarray:
        chances, _ = predict(params, splits[split].tokens, splits[split].lengths)
        return np.argmax(np.asarray(chances), -1)

    def evaluate(params: Any, split: str) -> dict[str, float]:
        return {"accuracy": float(np.mean(guess(params, split) == splits[split].labels))}

    def answer_rows(params: Any, split: str) -> list[dict[str, Any]]:
        texts = ("".join("()"[token] for token in tokens) for tokens in splits[split].tokens)
        answers = zip(texts, splits[split].labels, guess(params, split), strict=True)
        return [{"input": text, "truth": truth, "predicted": made} for text, truth, made in answers]

    return Experiment(
        init=trainer.init,
        batch=batch,
        update=trainer.update,
        evaluate=evaluate,
        predict=answer_rows,
        steps=config.steps,
        counts={name: len(split.labels) for name, split in splits.items()},
        fingerprint=f"length {config.length}",
    )


if __name__ == "__main__":
    sys.exit(run_task("brackets", PRESETS, make_experiment))
