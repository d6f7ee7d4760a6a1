"""Writes a formal language to learn: infix arithmetic modulo 7, with precedence and brackets.

    python examples/arithmetic.py arithmetic
    latent-tree train --config=text/formal --workdir=runs/arithmetic --data=arithmetic

Training has short expressions, and the test far longer ones.
docs/trees/formal-languages.md has scores.
"""

import argparse
import csv
import operator
import random
from pathlib import Path
from typing import NamedTuple

MODULUS = 7
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
SUM, PRODUCT, ATOM = range(3)  # how tightly an expression binds


class Expression(NamedTuple):
    """An expression with its value, and the tree that only the method `gold` reads."""

    text: str
    value: int
    tree: str
    binding: int


def draw(rng: random.Random, operators: int) -> Expression:
    """Draws an expression with this many operators, and only the brackets that it needs."""
    if not operators:
        digit = rng.randrange(MODULUS)
        return Expression(str(digit), digit, str(digit), ATOM)
    sign, on_left = rng.choice(list(OPERATIONS)), rng.randrange(operators)
    binding = PRODUCT if sign == "*" else SUM
    left = binding_at_least(binding, draw(rng, on_left))
    right = binding_at_least(binding + 1, draw(rng, operators - 1 - on_left))
    value = OPERATIONS[sign](left.value, right.value) % MODULUS
    tree = f"(X (X {left.tree} {sign}) {right.tree})"
    return Expression(f"{left.text} {sign} {right.text}", value, tree, binding)


def binding_at_least(binding: int, inner: Expression) -> Expression:
    """Puts brackets around an expression that binds more loosely."""
    if inner.binding >= binding:
        return inner
    return Expression(f"( {inner.text} )", inner.value, f"(X (X -LRB- {inner.tree}) -RRB-)", ATOM)


def distinct(rng: random.Random, count: int, fewest: int, most: int) -> list[Expression]:
    """Draws different expressions, each with a number of operators in this window, shuffled."""
    by_text: dict[str, Expression] = {}
    while len(by_text) < count:
        expression = draw(rng, rng.randint(fewest, most))
        by_text[expression.text] = expression
    return rng.sample(list(by_text.values()), count)


def write_splits(folder: Path, train_rows: int, held_out_rows: int) -> None:
    """Writes train.csv and val.csv, of 1 to 8 operators, and test.csv, of 20 to 30."""
    rng = random.Random(0)
    short = distinct(rng, train_rows + held_out_rows, 1, 8)
    splits = {"train": short[:train_rows], "val": short[train_rows:]}
    splits["test"] = distinct(rng, held_out_rows, 20, 30)
    folder.mkdir(parents=True, exist_ok=True)
    for name, expressions in splits.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            rows = ((text, value, tree) for text, value, tree, _ in expressions)
            csv.writer(file).writerows([("text", "label", "tree"), *rows])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Writes expressions of arithmetic modulo 7.")
    parser.add_argument("folder", type=Path)
    write_splits(parser.parse_args().folder, train_rows=200_000, held_out_rows=2000)
