"""Jobs that need knowledge or a condition, which a rule has only for some of them.

Many are close to a rule, and so a few of their rows fit one by chance. A job settles one task, and
gives a function that draws its rows.
"""

import bisect
from collections.abc import Callable

from l3_jax.edits.language.rules import Example
from l3_jax.edits.training.generator import quantity_fields, text_fields
from l3_jax.edits.training.generator.words import Writer

Job = Callable[[], Example]


def abbreviation(writer: Writer) -> Job:
    """A code for each name, which is often its first letters."""
    rng = writer.rng
    name, size = text_fields.place(writer), rng.choice((2, 2, 3, 3))
    regular_rate = rng.choice((0.4, 0.6, 0.8))

    def draw() -> Example:
        text = name()["text"]
        if " " in text:
            code = "".join(word[0] for word in text.split())
        elif writer.chance(regular_rate):
            code = text[:size]
        else:
            code = text[0] + "".join(rng.choices(text, k=size - 1))
        return Example((text,), code.upper())

    return draw


def translation(writer: Writer) -> Job:
    """A word for each of a few values, alone or beside another column."""
    rng = writer.rng
    key, other = text_fields.category(writer), text_fields.person(writer)
    stem = writer.name()[:1] if writer.chance(0.5) else ""  # so that the words are nearly alike
    layout = rng.choice(("{word}", "{word}", "{word} {last}", "{word}. {last}", "{text} ({word})"))
    joiner = rng.choice((None, None, ", ", " "))
    words: dict[str, str] = {}

    def draw() -> Example:
        value, person = key()["text"], other()
        word = words.setdefault(value, stem + writer.word()[:1] if stem else writer.name())
        cells = (value,) if layout == "{word}" else (person["text"], value)
        return Example(
            (joiner.join(cells),) if joiner else cells, layout.format(word=word, **person)
        )

    return draw


def inflection(writer: Writer) -> Job:
    """An article or an ending that depends on a word's first or last letter."""
    rng = writer.rng
    letters = [*writer.vowels, *writer.consonants]
    special = tuple(rng.sample(letters, len(letters) // rng.choice((3, 5))))
    usual = writer.letters(1, 2, "aeilns")
    unusual = rng.choice((usual + writer.letters(1, 1, "eins"), writer.letters(1, 2, "aeilns")))
    is_article, most = writer.chance(0.5), rng.choice((1, 2))

    def draw() -> Example:
        text = writer.phrase(1, most).lower()
        if is_article:
            return Example((text,), f"{unusual if text.startswith(special) else usual} {text}")
        return Example((text,), text[:-1] + unusual if text.endswith(special) else text + usual)

    return draw


def by_keyword(writer: Writer) -> Job:
    """A label for a text, by a word that it holds."""
    rng = writer.rng
    labels = [writer.name() for _ in range(rng.randint(2, 4))]
    keywords = [(writer.word(), rng.choice(labels)) for _ in range(rng.randint(2, 8))]

    def draw() -> Example:
        keyword, label = rng.choice(keywords)
        words = [writer.word() for _ in range(rng.randint(0, 3))]
        words.insert(rng.randint(0, len(words)), keyword)
        return Example((" ".join(words).capitalize(),), label)

    return draw


def by_threshold(writer: Writer) -> Job:
    """A label for a number, by its size."""
    rng = writer.rng
    number = quantity_fields.integer(writer)
    bounds = sorted(int(number()["text"]) for _ in range(rng.randint(1, 4)))
    labels = [writer.name() for _ in range(len(bounds) + 1)]
    layout = rng.choice(("{label}", "{label}", "{label} ({text})"))

    def draw() -> Example:
        text = number()["text"]
        label = labels[bisect.bisect(bounds, int(text))]
        return Example((text,), layout.format(label=label, text=text))

    return draw


def two_texts(writer: Writer) -> Job:
    """One column is chosen over another, compared with it, or says how to edit it."""
    rng = writer.rng
    field = rng.choice((text_fields.place, text_fields.phrase, text_fields.code))(writer)
    nothing, rate = rng.choice(("", "-", "0", writer.word().upper())), rng.choice((0.2, 0.4))
    same, different = writer.name(), writer.name()
    kind = rng.choice(("fallback", "fallback", "longer", "equal", "prefix", "count"))

    def draw() -> Example:
        first, second, size = field()["text"], field()["text"], rng.choice((2, 3, 3, 3, 4))
        match kind:
            case "fallback" if writer.chance(rate):
                return Example((nothing, second), second)
            case "longer":
                return Example((first, second), max(first, second, key=len))
            case "equal" if writer.chance(rate):
                return Example((first, first), same)
            case "equal":
                return Example((first, second), different)
            case "prefix":
                return Example((first, first[:size]), first[size:])
            case "count":
                return Example((first, str(size)), first[:size])
        return Example((first, second), first)

    return draw


def reworked_list(writer: Writer) -> Job:
    """A list's items are sorted, compared or made distinct."""
    rng = writer.rng
    item = rng.choice((writer.word, lambda: writer.digits(1, 2), lambda: writer.letters(1)))
    delimiter, most = rng.choice((", ", ",", " ", ";", "-")), rng.choice((2, 3, 4))
    reworkings: tuple[Callable[[list[str]], list[str]], ...] = (
        sorted,
        lambda items: list(dict.fromkeys(items)),
        lambda items: [max(items, key=lambda text: (len(text), text))],
        lambda items: [min(items)],
    )
    rework = rng.choice(reworkings)

    def draw() -> Example:
        items = [item() for _ in range(rng.randint(2, most))]
        items += [rng.choice(items)] if writer.chance(0.25) else []
        return Example((delimiter.join(items),), delimiter.join(rework(items)))

    return draw


def by_length(writer: Writer) -> Job:
    """An edit that depends on a text's length: in groups, cut short, or completed."""
    rng = writer.rng
    usual, size, joiner = rng.randint(6, 12), rng.randint(2, 4), rng.choice(" -:,")
    alphabet = rng.choice(("0123456789", "0123456789", "0123456789ABCDEF", "abcdeghiklmnorstu"))
    spread, default = rng.choice((0.2, 0.5, 1)), writer.letters(usual, 0, alphabet)
    edits: tuple[Callable[[str], str], ...] = (
        lambda text: joiner.join(text[at : at + size] for at in range(0, len(text), size)),
        lambda text: text if len(text) <= usual else text[:usual] + "...",
        lambda text: default[: max(usual - len(text), 0)] + text[:-size] + joiner + text[-size:],
        lambda text: text[: len(text) // 2],
    )
    edit = rng.choice(edits)

    def draw() -> Example:
        length = usual + (rng.randint(-4, 4) if writer.chance(spread) else 0)
        text = writer.letters(length, 0, alphabet)
        return Example((text,), edit(text))

    return draw
