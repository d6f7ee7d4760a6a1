"""Reading the pieces of one branch, and the commands that change those before them."""

import re

from l3_jax.edits.english.cursor import Cursor, Stuck
from l3_jax.edits.english.joints import NO_ARITHMETIC, Joint, Part, joined_by, without_joints
from l3_jax.edits.english.rewrite_clauses import take_clause
from l3_jax.edits.english.selection_phrases import Subject, settled, take_subject
from l3_jax.edits.language.date_samples import FIELD_NAMES, claims_utc
from l3_jax.edits.language.pieces import Extract, Piece, Rewriting, Step
from l3_jax.edits.language.steps.dates import Moment
from l3_jax.edits.language.steps.rewrites import CASES, Replace, Restyle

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
_CONNECTIVE = "(?:[,;] )?(then|and|plus)(?: ,)?|([,;])"
_JOINING = "joined by <text>|run together"
_LONE_TEXT = "<text>(?! separated| column| replaced by| padded| in front| at| to)"
_CURRENCY_SIGNS = frozenset("$£€¥₹")


def take_pieces(cursor: Cursor) -> tuple[Piece, ...]:
    """The pieces from here to the end of the branch."""
    return _PieceReader(cursor).read()


class _PieceReader:
    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.parts: list[Part] = []
        self.joint: Joint | None = None  # that was just read, and waits for the next piece
        self.is_command = False  # after "remove the spaces", what follows works on the result
        self.has_selected = False  # from the result of a command

    def read(self) -> tuple[Piece, ...]:
        cursor = self.cursor
        while True:
            if not self._take_addition() and not self._take_constant():
                self._take_extract()
            if not cursor.rest or cursor.sees(_NEXT_BRANCH):
                return without_joints(self.parts, cursor.commas_are_plain)
            if cursor.sees("(?:times|divided by|minus) column"):
                raise ValueError(NO_ARITHMETIC)
            connective = cursor.take(_CONNECTIVE)
            word = connective and (connective[1] or connective[2])
            self.joint = Joint(word) if word and word != "then" else None
            needs_none = isinstance(self.parts[-1], str) or cursor.sees(
                f"<text>|{_JOINING}|all|prefixed|surround|with <text> (?:in front|at start|at end)"
            )
            if not connective and not needs_none:
                raise Stuck
            follows_command = self.is_command and len(self.parts) == 1
            if follows_command and word not in ("then", "plus") and cursor.sees(_LONE_TEXT):
                raise Stuck  # it is something more to remove, say, and nothing to write

    def _append(self, piece: Piece) -> None:
        self.parts += [self.joint, piece] if self.joint else [piece]

    def _so_far(self) -> list[Part]:
        """What there is to add to: the pieces, or else the cell."""
        return self.parts or [Extract(self.cursor.the_column(None))]

    def _take_addition(self) -> bool:
        """Text that goes before, after, around or between the pieces so far."""
        cursor = self.cursor
        if match := cursor.take(
            "(?:prefix(?:ed)?(?: it)?(?: with| by)?|prepend|preceded by) <text>"
        ) or cursor.take(
            "(?:add |with )?<text>( and space)? (?:in front|(?:at|to) (?:start|front))"
        ):
            space = " " if match.lastindex == 2 else cursor.take_space()
            self.parts = [cursor.constant(match[1]) + space, *self._so_far()]
        elif match := cursor.take("surround with <text> and <text>"):
            self.parts = [cursor.text(match[1]), *self._so_far(), cursor.text(match[2])]
        elif match := cursor.take("(?:add|append|insert|with) <text> (?:at|to) end") or cursor.take(
            "append <text>"
        ):
            self.parts = [*self._so_far(), cursor.constant(match[1])]
        elif match := cursor.take("(?:add|insert) <text>(?! after| before| between)"):
            if cursor.text(match[1]) in _CURRENCY_SIGNS:
                raise ValueError('say where the sign goes: "in front" or "at the end"')
            self.parts = [*self._so_far(), cursor.constant(match[1])]
        elif len(self.parts) > 1 and (match := cursor.take(_JOINING)):
            joiner = cursor.text(match[1] or "nothing") + cursor.take_space()
            self.parts = joined_by(self.parts, joiner)
        else:
            return False
        return True

    def _take_constant(self) -> bool:
        """A text to write, or cells that are written as they are."""
        cursor = self.cursor
        if cursor.take("leave (?:it |text )?blank|blank|nothing"):
            self._append("")
        elif cursor.take("leave (?:alone|unchanged|(?:it|text)(?: alone)?)"):
            self._append(Extract(cursor.the_column(None)))
        elif not self.parts and cursor.take("(?:all )?columns"):
            for column in range(len(cursor.columns)):
                self._append(Extract(column))
                self.joint = Joint("and")
        elif not cursor.sees("<text> (?:separated|column|replaced by|padded)") and (
            match := cursor.take("(?:(?:text|word|letter|constant) (?=Q))?<text>(?: at end)?")
        ):
            self._append(cursor.constant(match[1]))
        else:
            return False
        return True

    def _take_extract(self) -> None:
        """A new piece, or a command that changes the earlier ones."""
        cursor = self.cursor
        start = cursor.at
        if self.joint and cursor.sees("between|after|before|from|up to|through"):
            raise Stuck  # "the last word, in brackets" is not two pieces
        if self.parts:
            cursor.take("(?:all|it|result)(?= in | with| rounded| padded)")
        leading: list[Step] = []
        while take_clause(cursor, leading):
            pass
        before = cursor.at
        has_preposition = bool(leading and cursor.take("from|in|of"))
        field = cursor.take(f"{_FIELD}(?: (?:of|from|in(?= column| date| text)))?")
        subject = take_subject(cursor)
        column, steps, is_bare = subject or Subject(None, [], False)
        selects = bool(steps or field)
        if not field and not subject:
            if not leading:
                raise Stuck
            cursor.at = before
        if leading and selects and not is_bare:
            self._check_object(leading[-1], has_preposition, before)
        selected = len(steps)
        if field:
            steps.append(Moment(FIELDS[field[1]]))
        steps += leading
        self._take_clauses(steps)
        clause = steps[selected] if steps[selected:] else None
        if is_bare and isinstance(clause, Rewriting) and clause.subject:
            del steps[0]  # the clause finds the number or the date itself, in any notation
        finished = _finished(steps)

        is_change = bool(leading) and column is None and not selects
        if self.parts and is_change:
            self.parts = _changed(self.parts, finished)
        elif self.is_command and column is None:
            # "Remove dashes and the last letter" selects nothing, and a result is used only once.
            if (selects and (self.joint or self.has_selected)) or len(self.parts) > 1:
                cursor.at = start
                raise Stuck
            self.parts, self.has_selected = _changed(self.parts, finished), selects
        else:
            self._append(Extract(cursor.the_column(column), tuple(finished)))
            self.is_command = is_change

    def _check_object(self, command: Step, has_preposition: bool, at: int) -> None:
        """Refuses a command that is not clearly for the part that is named from `at` on."""
        named = self.cursor.words[at:]
        if not has_preposition and not isinstance(command, Restyle):  # as in "add 1 month"
            self.cursor.at = at
            raise Stuck
        is_alone = not self.parts and not self.cursor.rest
        is_one_of_several = "#" in named and not re.search(" (?:each|after|before) ", named)
        if is_alone and is_one_of_several and isinstance(command, Restyle | Replace):
            raise ValueError(
                "it is not clear whether the rest of the cell stays. "
                "For a part alone, say: the first word in capitals. "
                'To keep the rest, go on with: then " ", then the text after the first word'
            )

    def _take_clauses(self, steps: list[Step]) -> None:
        cursor = self.cursor
        last_case = cursor.sees(f"(?:, and|,|and) ({'|'.join(CASES)})$")
        if last_case and any(isinstance(part, Extract) for part in self.parts):
            raise ValueError(
                f'for every piece, say "all {last_case[1]}". '
                f'For the last alone, put "{last_case[1]}" right after it'
            )
        while True:
            if cursor.take("(?:, )?(?:and |then )?(?:of|from) (?:that|result)(?: ,)?"):
                subject = take_subject(cursor)
                if not subject or subject.column is not None:
                    raise Stuck
                steps += subject.steps
            elif not take_clause(cursor, steps):
                return


def _finished(steps: list[Step]) -> list[Step]:
    """The steps with their usual joiners. Raises ValueError if a date's layout is not settled."""
    for step in steps:
        if not isinstance(step, Moment):
            continue
        if not step.pattern:
            raise ValueError(
                'say how to write the date or time, as in: written like "14 March 2021"'
            )
        if claims_utc(step.pattern) and not step.in_utc and step.order != "Unix time":
            raise ValueError('add "in UTC" to move the time by its offset, or end with: then "Z"')
    return [done for step in steps for done in settled(step)]


def _works_by_letter(step: Step) -> bool:
    if isinstance(step, Replace):
        return step.which == "every"
    return isinstance(step, Restyle) and step.style != "in sentence case"


def _changed(parts: list[Part], steps: list[Step]) -> list[Part]:
    """The parts, with steps applied to each piece."""
    if len(parts) > 1 and not all(map(_works_by_letter, steps)):
        raise ValueError("only case and replacements can apply to several pieces at once")

    def change(part: Part) -> Part:
        if isinstance(part, str):
            return Extract(0, tuple(steps)).apply((part,)) or ""
        return part.then(*steps) if isinstance(part, Extract) else part

    return list(map(change, parts))
