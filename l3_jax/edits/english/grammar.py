"""Reading a whole rule: its conditions, and its pieces one after another."""

from decimal import Decimal

from l3_jax.edits.english.cursor import Cursor, Stuck
from l3_jax.edits.english.date_samples import FIELD_NAMES
from l3_jax.edits.english.rewrite_clauses import take_clause
from l3_jax.edits.english.selection_phrases import Subject, settled, take_subject
from l3_jax.edits.language.dates import Moment
from l3_jax.edits.language.numbers import Number
from l3_jax.edits.language.rewrites import Replace, Restyle
from l3_jax.edits.language.rules import Branch, Condition, Extract, Piece, Rule, Step, joined

FIELDS = {name.replace(" the", ""): pattern for pattern, name in FIELD_NAMES.items()}
FIELDS |= {
    "month and year": "{MMMM} {YYYY}",
    "month": "{MMMM}",
    "short month": "{MMM}",
    "day": "{D}",
    "minutes": "{m}",
}
_FIELD = f"({'|'.join(sorted(FIELDS, key=len, reverse=True))})(?! #1)"
_NEXT_BRANCH = "(?:[,;] )?(?:and |but )?(?:otherwise|if)"
_CONNECTIVE = "(?:[,;] )?(?:then|and|plus|with)(?: ,)?|[,;]"


def take_rule(cursor: Cursor) -> Rule:
    """The rule that the description gives. Raises Stuck at the first words that make no sense."""
    branches: list[Branch] = []
    while True:
        cursor.take("[,;]")
        cursor.take("and|but")
        is_last = bool(cursor.take("otherwise(?: ,)?")) or not branches
        condition = _take_condition(cursor)
        if not condition and not is_last:
            raise Stuck
        cursor.take("(?:, )?then|,")
        pieces = _take_pieces(cursor)
        if not condition and not branches:  # as in: "none" if it is blank, otherwise ...
            condition = _take_condition(cursor)
        branches.append(Branch(condition, pieces))
        if not cursor.rest:
            return Rule(tuple(branches))
        if not condition:
            raise Stuck


def _take_condition(cursor: Cursor) -> Condition | None:
    if not cursor.take("(?:, )?if"):
        return None
    named = cursor.take_column()
    if named is None:
        cursor.take("text|it|name|number|date")
    column = cursor.the_column(named)
    negated = bool(cursor.take("does not"))
    if match := cursor.take("(?:is )?(not )?blank"):
        return Condition(column, "is blank", negated=bool(match[1]))
    if match := cursor.take("is (longer|shorter) than <count> characters?"):
        is_longer = match[1] == "longer"
        return Condition(column, "at least", count=int(match[2]) + is_longer, negated=not is_longer)
    if match := cursor.take(
        r"is (not )?(more than|less than|at least|at most) <number>(?= ,| then|$)"
    ):
        test = "more than" if match[2] in ("more than", "at most") else "less than"
        negated = bool(match[1]) != match[2].startswith("at")
        return Condition(column, test, negated=negated, bound=Decimal(match[3]))
    if match := cursor.take("is (not )?<unit>"):
        return Condition(column, "is", cursor.unit(match[2]), negated=bool(match[1]))
    if match := cursor.take("(starts with|ends with) <unit>"):
        return Condition(column, match[1], cursor.unit(match[2]), negated=negated)
    if match := cursor.take("has (no )?(?:any )?<unit>"):
        unit = cursor.unit(match[2])
        return Condition(column, "at least", unit, negated=negated != bool(match[1]))
    bounds = "exactly|at least|at most|more than|fewer than|less than"
    if match := cursor.take(f"(?:has|is) (?:({bounds}) )?<count> <unit>(?: long)?"):
        bound, unit = match[1] or "exactly", cursor.unit(match[3])
        count = int(match[2]) + (bound in ("at most", "more than"))
        is_upper = bound in ("at most", "fewer than", "less than")
        test = "exactly" if bound == "exactly" else "at least"
        return Condition(column, test, unit, count, negated != is_upper)
    raise Stuck


def _take_pieces(cursor: Cursor) -> tuple[Piece, ...]:
    pieces: list[Piece] = []
    is_command = False  # after "remove the spaces", what follows works on the result
    while True:
        if cursor.take("leave (?:it |text )?blank|blank|nothing"):
            pieces.append("")
        elif cursor.take("leave (?:it|text)(?: alone)?"):
            pieces.append(Extract(cursor.the_column(None)))
        elif match := cursor.take(
            "(?:prefix(?:ed)?(?: it)?(?: with| by)?|prepend|preceded by) <text>"
        ) or cursor.take("(?:add |with )?<text> (?:in front|(?:at|to) (?:start|front))"):
            pieces = [cursor.text(match[1]), *(pieces or [Extract(cursor.the_column(None))])]
        elif match := cursor.take("surround with <text> and <text>"):
            inside = pieces or [Extract(cursor.the_column(None))]
            pieces = [cursor.text(match[1]), *inside, cursor.text(match[2])]
        elif not pieces and cursor.take("(?:all )?columns"):
            pieces = [Extract(column) for column in range(len(cursor.columns))]
        elif match := cursor.take("(?:add|append|insert) <text>(?: (?:at|to) end)?"):
            if cursor.sees("after|before|between"):
                raise Stuck
            pieces = [*(pieces or [Extract(cursor.the_column(None))]), cursor.text(match[1])]
        elif len(pieces) > 1 and (match := cursor.take("joined by <text>")):
            joiner = cursor.text(match[1])
            pieces = [part for piece in pieces for part in (joiner, piece)][1:]
        elif not cursor.sees("<text> (?:separated|column|replaced by|padded)") and (
            match := cursor.take("(?:(?:text|word|letter|constant) (?=Q))?<text>(?: at end)?")
        ):
            pieces.append(cursor.text(match[1]))
        else:
            pieces, is_command = _take_extract(cursor, pieces, is_command)
        if not cursor.rest or cursor.sees(_NEXT_BRANCH):
            return joined(pieces)
        is_beside_constant = isinstance(pieces[-1], str) or cursor.sees(
            "<text>|joined by|all|prefixed"
        )
        if not cursor.take(_CONNECTIVE) and not is_beside_constant:
            raise Stuck


def _take_extract(
    cursor: Cursor, pieces: list[Piece], is_command: bool
) -> tuple[list[Piece], bool]:
    """The pieces after one more phrase: a new piece, or a command that changes the earlier ones."""
    if pieces:
        cursor.take("(?:all|it|result)(?= in | with| rounded| padded)")
    leading: list[Step] = []
    while take_clause(cursor, leading):
        pass
    before = cursor.at
    if leading:
        cursor.take("from|in|of")
    field = cursor.take(f"{_FIELD}(?: (?:of|from|in(?= column| date| text)))?")
    subject = take_subject(cursor)
    if not field and not subject:
        if not leading:
            raise Stuck
        cursor.at = before
    column, steps, is_bare = subject or Subject(None, [], False)
    selected = len(steps)
    if field:
        steps.append(Moment(FIELDS[field[1]]))
    steps += leading
    _take_clauses(cursor, steps)
    if is_bare and steps[selected:] and isinstance(steps[selected], Number | Moment):
        del steps[0]  # the clause finds the number or the date itself, in any notation
    finished = [done for step in steps for done in settled(step)]
    if any(isinstance(step, Moment) and not step.pattern for step in finished):
        raise ValueError('say how to write the date or time, as in: written like "14 March 2021"')

    is_change = bool(leading) and column is None and not selected and not field
    if pieces and (is_change or (is_command and column is None and len(pieces) == 1)):
        return _changed(pieces, finished), is_command
    return [*pieces, Extract(cursor.the_column(column), tuple(finished))], is_change


def _take_clauses(cursor: Cursor, steps: list[Step]) -> None:
    while True:
        if cursor.take("(?:, )?(?:and |then )?(?:of|from) (?:that|result)(?: ,)?"):
            subject = take_subject(cursor)
            if not subject:
                raise Stuck
            steps += subject.steps
        elif not take_clause(cursor, steps):
            return


def _changed(pieces: list[Piece], steps: list[Step]) -> list[Piece]:
    """The pieces, with steps applied to each: right only for steps that work letter by letter."""
    if len(pieces) > 1 and not all(isinstance(step, Restyle | Replace) for step in steps):
        raise ValueError("only case and replacements can apply to several pieces at once")
    change = Extract(0, tuple(steps))
    return [
        change.apply((piece,)) or "" if isinstance(piece, str) else piece.then(*steps)
        for piece in pieces
    ]
