"""The step that writes the range into which a number or a time falls."""

import dataclasses
from collections.abc import Iterator

from l3_jax.edits.language.pieces import Step, step_tags
from l3_jax.edits.language.steps.dates import Moment
from l3_jax.edits.language.steps.numbers import Number


@dataclasses.dataclass(frozen=True, slots=True)
class Band(Step):
    """Both ends of a range, such as "40-49". The search weighs them as one, so that they match.

    It never reaches a rule, and so has no English: `rules.joined` spells it out as three pieces.
    """

    low: Number | Moment
    joiner: str
    high: Number | Moment

    def apply(self, text: str) -> str | None:
        low, high = self.low.apply(text), self.high.apply(text)
        return low + self.joiner + high if low and high else None

    def cost(self) -> float:
        # Rounded down and then up, 45 would fall in "45-45".
        return self.low.cost() + 1.0 + 0.5 * (self.low.direction != self.high.direction)

    def tags(self) -> Iterator[str]:
        yield from (*step_tags(self.low), *step_tags(self.high))
        yield f"band {self.low.direction} {self.high.direction}"
