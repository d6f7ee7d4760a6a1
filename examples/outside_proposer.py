"""L³ with a proposer from outside: any function from a prompt to text, such as a language model.

    python examples/outside_proposer.py COMMAND [ARGUMENT ...]

The command gets the prompt on its standard input, and prints a guess on each line. The shipped
interpreter of strings then tries each guess on the examples, and follows the best.
"""

import re
import subprocess
import sys
from collections.abc import Callable, Sequence

from l3_jax.strings import Inference
from launch import load_model

PROMPT = """Each word on the left was changed into the one on the right by one rule.
{examples}
Write ten guesses at that rule in plain English, one on each line."""


def describe(
    examples: Sequence[tuple[str, str]], words: Sequence[str], ask: Callable[[str], str]
) -> Inference:
    """Ranks only the guesses that `ask` gives, and edits the words by the best."""
    answer = ask(PROMPT.format(examples="\n".join(f"{old} -> {new}" for old, new in examples)))
    lines = (re.sub(r"^(\d+[.)]|[-*])\s+", "", line.strip()) for line in answer.splitlines())
    if not (guesses := list(filter(None, lines))):
        raise ValueError("the proposer made no guess")
    model = load_model("strings").with_search(hypotheses=0)  # leave this out to pool the proposers
    return model.infer(examples, words, suggestions=guesses)


def ask_the_command(prompt: str) -> str:
    return subprocess.run(
        sys.argv[1:], input=prompt, text=True, stdout=subprocess.PIPE, check=True
    ).stdout


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    found = describe([("lemon", "lxmon"), ("tree", "trxx")], ["pebble"], ask_the_command)
    print(f"{found.description} (fits {found.fitted} of 2): pebble -> {found.outputs[0]}")
