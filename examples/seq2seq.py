"""A plain sequence-to-sequence baseline for `terms`: an LSTM encoder and decoder with attention.

python examples/seq2seq.py train --config=seq2seq/quick --workdir=runs/seq2seq --data=FOLDER
python examples/seq2seq.py eval --model=runs/seq2seq --split=gen

The folder has COGS's train, dev and gen files, each as NAME.tsv.gz. A term must come out token for
token, so its arguments must be in the order that the training terms teach.
"""

import gzip
import sys
from pathlib import Path
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

from launch import Experiment, run_task

PRESETS = {
    "quick": {"steps": 4500, "batch_size": 32, "eval_every": 10**6, "width": 64, "rate": 0.01}
}
FILES = {"train": "train", "val": "dev", "gen": "gen"}


class Seq2Seq(nn.Module):
    """Token 0 is padding, and also starts and ends a term."""

    tokens: int
    width: int

    @nn.compact
    def __call__(self, source: Any, previous: Any) -> Any:
        embed, cell = (
            nn.Embed(self.tokens, self.width),
            lambda: nn.RNN(nn.OptimizedLSTMCell(self.width)),
        )
        read = nn.Bidirectional(cell(), cell())(embed(source), seq_lengths=(source != 0).sum(1))
        memory, states = nn.Dense(self.width)(read) + embed(source), cell()(embed(previous))
        scores = jnp.where(source[:, None] != 0, states @ memory.swapaxes(1, 2), -1e9)
        attention = nn.softmax(scores)
        attended = jnp.concatenate([states, attention @ memory], -1)
        # Output and input share their embeddings, which lets attention copy a rare word.
        copied = attention @ embed(source)
        return embed.attend(jnp.tanh(nn.Dense(self.width)(attended)) + copied)


def make_experiment(config: Any, data: str) -> Experiment:
    def read(name: str) -> list[list[list[str]]]:
        lines = gzip.decompress(Path(data, f"{name}.tsv.gz").read_bytes()).decode().splitlines()
        return [[text.split() for text in line.split("\t")[:2]] for line in lines]

    pairs = {split: read(name) for split, name in FILES.items()}
    words = sorted({word for pair in pairs["train"] for text in pair for word in text})
    ids = {word: number for number, word in enumerate(words, 2)}  # 1 is any other word

    def padded(texts: Any) -> np.ndarray:
        size = 1 + max(map(len, texts))
        return np.array(
            [[ids.get(w, 1) for w in text] + [0] * (size - len(text)) for text in texts]
        )

    arrays = {split: [*map(padded, zip(*rows, strict=True))] for split, rows in pairs.items()}
    model = Seq2Seq(2 + len(words), config.width)
    rate = optax.cosine_decay_schedule(config.rate, config.steps)
    optimizer = optax.chain(optax.clip_by_global_norm(1.0), optax.adam(rate, b2=0.98))

    def forced(params: Any, source: Any, target: Any) -> tuple[Any, Any]:
        """The logits after each true prefix, and which of them count."""
        previous = jnp.pad(target, ((0, 0), (1, 0)))[:, :-1]
        return model.apply(params, source, previous), (target != 0) | (previous != 0)

    def init(key: jax.Array) -> dict[str, Any]:
        params = model.init(key, *(array[:1] for array in arrays["train"]))
        return {"params": params, "optimizer": optimizer.init(params)}

    def update(state: Any, batch: Any, key: jax.Array) -> tuple[Any, Any]:
        def loss(params: Any) -> jax.Array:
            logits, counts = forced(params, *batch)
            return optax.softmax_cross_entropy_with_integer_labels(logits, batch[1]).mean(
                where=counts
            )

        value, grads = jax.value_and_grad(loss)(state["params"])
        changes, moments = optimizer.update(grads, state["optimizer"])
        return {"params": optax.apply_updates(state["params"], changes), "optimizer": moments}, {
            "loss": value
        }

    @jax.jit
    def is_right(params: Any, source: Any, target: Any) -> jax.Array:
        """Greedy decoding writes a term just if each of its tokens is the likeliest next one."""
        logits, counts = forced(params, source, target)
        return ((logits.argmax(-1) == target) & (target != 1)).all(1, where=counts)

    def evaluate(params: Any, split: str) -> dict[str, float]:
        parts = (np.array_split(array, 1 + (len(array) - 1) // 500) for array in arrays[split])
        right = [is_right(params, *part) for part in zip(*parts, strict=True)]
        return {"accuracy": float(np.concatenate(right).mean())}

    def batch(rng: np.random.Generator) -> Any:
        rows = rng.integers(len(pairs["train"]), size=config.batch_size)
        return [array[rows] for array in arrays["train"]]

    counts = {split: len(rows) for split, rows in pairs.items()}
    return Experiment(init, batch, update, evaluate, config.steps, counts, fingerprint=str(counts))


if __name__ == "__main__":
    sys.exit(run_task("seq2seq", PRESETS, make_experiment))
