"""Any rule, written in English and read again, makes the same cells."""

import dataclasses
from decimal import Decimal
from random import Random

import pytest

from l3_jax.edits.english.reader import read_rule, read_written
from l3_jax.edits.english.writer import write_rule
from l3_jax.edits.language import units
from l3_jax.edits.language.date_patterns import FIELD_KINDS
from l3_jax.edits.language.date_reading import NOTATIONS
from l3_jax.edits.language.many_rows import ManyRows
from l3_jax.edits.language.names import Columns
from l3_jax.edits.language.pieces import Extract
from l3_jax.edits.language.rules import Branch, Condition, Rule, joined, plain_rule
from l3_jax.edits.language.steps.dates import Moment
from l3_jax.edits.language.steps.numbers import Number
from l3_jax.edits.language.steps.rewrites import STYLES, Pad, Replace, Restyle
from l3_jax.edits.language.steps.selections import NEXT, Between, Count, Each, Landmark, Pick
from l3_jax.edits.language.units import KINDS, Unit, literal
from l3_jax.edits.search.graph import build_graph
from l3_jax.edits.training.generator.tasks import generate_task

TEXTS = [
    *[
        ",",
        "-",
        ".",
        '"',
        "'",
        "(",
        "0",
        "a",
        "ж",
        "王",
        "then",
        "Q0",
        "{D}",
        "\\1",
        "“",
        "«",
        "it's",
    ],
    " ",
    "\n",
    "\t",
    ", ",
    "'\"",
    "",
]
CELLS = [
    "Dr. Ann-Marie O'Neil, 14/03/2021 9:05 PM (a.b@c.org) -1,234.50",
    'Жанна д\'Арк; "then" 007 - 王 a.a.',
    "2021-03-04 23:59:59",
    "2021-03-04T23:59:59-05:00",
    "1234.567",
    "45123",
    "",
]
HEADERS = [("",), ("", ""), ("first word", "Имя"), ('a "b"', "-"), ("x", "X"), ("2", "1")]


def random_unit(rng, countable=False):
    text = rng.choice(TEXTS[:-1])
    kinds = [Unit(rng.choice(KINDS)), Unit("part", text), Unit("fixed digits", "4")]
    unit = rng.choice(kinds if countable else [*kinds, literal(text)])
    return Unit("word") if countable and unit.kind in ("space", "time") else unit


def random_selection(rng):
    def index():
        return rng.choice((1, 1, 2, 3, 12, -1, -1, -2, -11))

    def landmark(at):
        return Landmark(random_unit(rng), at, rng.random() < 0.3, rng.random() < 0.3)

    unit, one = random_unit(rng, countable=True), index()
    inner = rng.choice((None, Pick(Unit("letter"), 1, rng.randint(1, 3))))
    return rng.choice(
        (
            Pick(unit, one, one),
            Pick(unit, index(), index()),
            Between(landmark(index()), rng.choice((None, landmark(index()), landmark(NEXT)))),
            Between(None, landmark(index())),
            Each(unit, inner, rng.choice(TEXTS), rng.random() < 0.2),
            Count(unit),
        )
    )


def some_of(rng, step, **choices):
    chosen = {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.3}
    return dataclasses.replace(step, **chosen)


def random_rewrite(rng):
    sizes = [Decimal(size) for size in ("0.05", "1", "7", "1000")]
    directions = ("down", "up", "nearest")
    number = some_of(
        rng,
        rng.choice(
            (Number(), Number(multiple=rng.choice(sizes), direction=rng.choice(directions)))
        ),
        **dict.fromkeys(("times", "divisor", "modulus"), sizes),
        **dict.fromkeys(("decimal_comma", "ordinal", "trimmed"), (True,)),
        **dict.fromkeys(("decimals", "fewest_decimals", "digits"), (0, 1, 2, 5)),
        plus=(Decimal(1), Decimal("-0.01")),
        significant=(1, 3),
        thousands=",. '",
        point=",",
    )
    fields = rng.sample(list(FIELD_KINDS), rng.randint(1, 3))
    pattern = rng.choice(("", " ", "/", ":", ", ", "年")).join(f"{{{field}}}" for field in fields)
    rounded = Moment(pattern, multiple=1800, direction=rng.choice(directions), origin=900)
    moment = some_of(
        rng,
        rng.choice((Moment(pattern), rounded)),
        order=NOTATIONS,
        in_utc=(True,),
        language=("German", "Russian"),
        shift=(1, 59, 3600, -86400, 1799),
    )
    which = rng.choice(("every", "every", "first", "last", "leading", "trailing"))
    replace = Replace(random_unit(rng), rng.choice(TEXTS), which)
    pad = Pad(rng.randint(1, 12), rng.choice("0 *"), rng.choice(("left", "right")))
    return rng.choice((Restyle(rng.choice(list(STYLES))), replace, pad, number, moment))


def random_rule(rng, width):
    def piece():
        if rng.random() < 0.3:
            return rng.choice(TEXTS)
        steps = [random_selection(rng) for _ in range(rng.choice((0, 1, 1, 1, 2)))]
        if sum(isinstance(step, Each) for step in steps) > 1:  # which no search finds
            steps.pop()
        if rng.random() < 0.5:
            steps.append(random_rewrite(rng))
        return Extract(rng.randrange(width), tuple(steps))

    def condition():
        test = rng.choice(("is blank", "is", "starts with", "ends with", "at least", "exactly"))
        count, negated = rng.randint(1, 3), rng.random() < 0.3
        return Condition(rng.randrange(width), test, random_unit(rng), count, negated)

    conditions = [*(condition() for _ in range(rng.choice((0, 0, 0, 1, 2)))), None]
    pieces = (joined(piece() for _ in range(rng.randint(1, 3))) for _ in conditions)
    return Rule(tuple(map(Branch, conditions, pieces)))


def assert_reads_back(rule, names, rows):
    columns = Columns(names, range(1, 2 * len(names), 2))
    description = write_rule(rule, columns)
    again = read_written(description, columns)
    assert read_rule(description, columns) == again, description
    assert list(map(again.apply, rows)) == list(map(rule.apply, rows)), description


@pytest.mark.parametrize("seed", range(3))
def test_random_rules_with_awkward_texts_and_headers(seed):
    rng = Random(seed)
    for _ in range(100):
        columns = rng.choice(HEADERS)
        rows = [(cell, rng.choice(CELLS))[: len(columns)] for cell in CELLS]
        assert_reads_back(random_rule(rng, len(columns)), columns, rows)


def test_the_pieces_that_the_search_finds():
    for number in range(8):
        task = generate_task(0, "round trip", number)
        rows = [example.row for example in task.examples]
        graph = build_graph(task.examples[:2], rows[2:5])
        for edge in graph.edges[::3] if graph else ():
            assert_reads_back(plain_rule("<", edge.pieces[-1], ">"), [""] * len(rows[0]), rows)


@pytest.mark.parametrize("seed", range(3))
def test_many_rows_at_once_give_what_each_gives_alone(seed):
    rng = Random(seed)
    rows = [(rng.choice(CELLS), rng.choice([*CELLS, "#N/A"])) for _ in range(20)]
    many = ManyRows(rows)
    for rule in (random_rule(rng, 2) for _ in range(100)):
        assert many.outputs(rule) == list(map(rule.apply, rows)), rule


def test_a_texts_pattern_has_its_units_where_the_text_has():
    rng = Random(0)
    parts = [*"aeEZx019 .,-+()%$@'<>[]/:", "USD", "Dr", "www.", "kg", "12", "000"]
    for _ in range(2000):
        text = "".join(rng.choices(parts, k=rng.randint(1, 10)))
        for unit in map(Unit, {*KINDS} - {"date", "time"}):
            assert units.find(unit, text) == units._find(unit, text), (unit, text)
