"""Kinds of textual value: people, addresses, codes and so on.

A kind settles a format for one task, and gives a function that draws values in it. A value maps
"text" to how it is written, and other keys to parts that a person might want from it.
"""

import string
from collections.abc import Callable

from l3_jax.edits.training.generator.words import Writer

Value = dict[str, str]
Field = Callable[[], Value]


def person(writer: Writer) -> Field:
    rng = writer.rng
    is_reversed = writer.chance(0.2)
    title_rate = rng.choice((0, 0, 0, 0, writer.oddness, 0.5, 1))
    middle_rate = rng.choice((0, writer.oddness, writer.oddness, 0.5, 1))
    suffix_rate = rng.choice((0, 0, 0, 0, writer.oddness))
    particle_rate = rng.choice((0, 0, 0, writer.oddness))
    initial_rate = rng.choice((0, 0.5, 1))

    def draw() -> Value:
        first, last = writer.name(), writer.name()
        if writer.chance(particle_rate):
            last = f"{rng.choice(('van', 'de', 'van der', 'von', 'da'))} {last}"
        given = [first]
        if writer.chance(middle_rate):
            given.append(writer.name()[0] + "." if writer.chance(initial_rate) else writer.name())
        text = f"{last}, {' '.join(given)}" if is_reversed else " ".join([*given, last])
        if writer.chance(title_rate) and not is_reversed:
            text = f"{rng.choice(('Dr.', 'Mr.', 'Ms', 'Mrs.', 'Prof.', 'Sir'))} {text}"
        if writer.chance(suffix_rate):
            text += rng.choice((" Jr.", ", PhD", " III"))
        return {
            "text": text,
            "first": first,
            "last": last,
            "first initial": first[0],
            "last initial": last[0],
            "initials": "".join(name[0] for name in (*given, last)),
            "in order": " ".join([*given, last]),
            "short": f"{first[0]}. {last}",
            "for a list": f"{last}, {first}",
            "dotted": "".join(f"{name[0]}." for name in (first, last)),
            "given initials": " ".join([*(f"{name[0]}." for name in given), last]),
            "login": f"{first[0]}{last}".lower(),
        }

    return draw


def phrase(writer: Writer) -> Field:
    fewest, most = writer.rng.choice(((1, 2), (1, 3), (2, 3), (2, 4), (1, 5), (3, 6)))
    case = writer.rng.choice((str, str, str, str.lower, str.upper, str.capitalize))
    return lambda: {"text": case(writer.phrase(fewest, most))}


def place(writer: Writer) -> Field:
    """Mostly one word, which a few examples may take for always one."""
    rate = writer.rng.choice((0.1, 0.2, 0.35))
    case = writer.rng.choice((str, str, str, str.upper, str.lower))
    return lambda: {"text": case(writer.phrase(2, 3) if writer.chance(rate) else writer.name())}


def category(writer: Writer) -> Field:
    """One of a few values, often in runs, so that examples may all have the same one."""
    makers = (place(writer), code(writer), lambda: {"text": writer.word()})
    make = writer.rng.choice((*makers, lambda: {"text": writer.letters(2, 3)}))
    values = [make()["text"] for _ in range(writer.rng.randint(2, 5))]
    stickiness = writer.rng.choice((0, 0.7))

    def draw() -> Value:
        if not writer.chance(stickiness):
            writer.rng.shuffle(values)
        return {"text": values[0]}

    return draw


def code(writer: Writer) -> Field:
    rng = writer.rng
    capitals = string.ascii_uppercase
    alphabets = (string.digits, string.digits, capitals, capitals + string.digits)
    spread = rng.choice((0, 0, 1, 3))
    groups = [(rng.choice(alphabets), rng.randint(1, 5)) for _ in range(rng.randint(1, 4))]
    separator = rng.choice(("-", "-", "-", "", "", " ", "_", "/", ".", ":"))
    prefix = writer.letters(1, 3) + separator if writer.chance(0.25) else ""

    def draw() -> Value:
        parts = [writer.letters(size, size + spread, alphabet) for alphabet, size in groups]
        value = {f"group {index}": part for index, part in enumerate(parts)}
        return value | {"text": prefix + separator.join(parts), "bare": "".join(parts)}

    return draw


def phone(writer: Writer) -> Field:
    rng = writer.rng
    layouts = ["({}) {}-{}", "{}-{}-{}", "{}.{}.{}", "{} {} {}", "{}{}{}", "({}){} {}", "{}/{}-{}"]
    usual, wanted = rng.sample(layouts, 2)
    mixing = rng.choice((0, writer.oddness, 0.8))
    country_rate, extension_rate = rng.choice(((0, 0), (0, 0), (1, 0), (0.3, 0), (0, 0.3)))
    country = rng.choice((lambda: "1", lambda: writer.digits(1, 3)))
    sizes = rng.choice(((3, 3, 4), (3, 3, 4), (3, 3, 3), (2, 4, 4)))

    def draw() -> Value:
        parts = [writer.digits(size) for size in sizes]
        text = (rng.choice(layouts) if writer.chance(mixing) else usual).format(*parts)
        if writer.chance(country_rate):
            text = f"+{country()} {text}"
        if writer.chance(extension_rate):
            text += f" ext. {writer.digits(2, 4)}"
        value = dict(zip(("area", "exchange", "line"), parts, strict=True))
        value |= dict.fromkeys(("tidy", "tidy again"), wanted.format(*parts))  # twice as likely
        return value | {"text": text, "bare": "".join(parts)}

    return draw


def _host(writer: Writer) -> Value:
    site = writer.word() + (f"-{writer.word()}" if writer.odd() else "")
    ending = writer.rng.choice(("co.uk", "com.au") if writer.odd() else ("com", "com", "org", "de"))
    return {"site": site, "ending": ending, "host": f"{site}.{ending}"}


def email(writer: Writer) -> Field:
    separator = writer.rng.choice((".", ".", "_", ""))
    case = writer.rng.choice((str, str, str.capitalize))

    def draw() -> Value:
        first, last, host = case(writer.word()), case(writer.word()), _host(writer)
        user = first + separator + last + (writer.digits(1, 3) if writer.odd() else "")
        names = {"first": first, "last": last, "name": f"{first} {last}"} if separator else {}
        return host | names | {"text": f"{user}@{host['host']}", "user": user}

    return draw


def path(writer: Writer) -> Field:
    rng = writer.rng
    is_link = writer.chance(0.4)
    slash = "/" if is_link else rng.choice("/\\")
    fewest, most = rng.choice(((0, 0), (1, 1), (1, 3), (2, 4)))

    def draw() -> Value:
        stem = writer.word()
        if writer.odd() or writer.odd():
            stem += rng.choice("_-. ") + rng.choice((writer.word(), writer.digits(1, 4)))
        extension = rng.choice(("pdf", "txt", "png", "html", "xlsx", "py", "mp3", "c"))
        folders = [writer.word() for _ in range(rng.randint(fewest, most))]
        value = {"stem": stem, "extension": extension, "file": f"{stem}.{extension}"}
        if folders:
            value |= {"top": folders[0], "parent": folders[-1], "folder": slash.join(folders)}
        text = slash.join([*folders, value["file"]])
        if is_link:
            value |= _host(writer)
            scheme = rng.choice(("http://", "https://www.")) if writer.odd() else "https://"
            text = f"{scheme}{value['host']}/{text}"
        return value | {"text": text}

    return draw


def address(writer: Writer) -> Field:
    rng = writer.rng
    city = place(writer)
    layout = rng.choice(
        (
            "{number} {street}",
            "{number} {street}, {city}",
            "{number} {street}, {city}, {region} {zip}",
            "{number} {street}, {city} {postcode}",
            "{street} {number}, {zip} {city}",
        )
    )

    def draw() -> Value:
        name = f"{writer.digits(1, 2)}th" if writer.odd() else writer.phrase(1, 2)
        parts = {
            "number": writer.digits(1, 4) + ("b" if writer.odd() and writer.chance(0.3) else ""),
            "street": f"{name} {rng.choice(('St', 'Road', 'Ave.', 'Lane', 'Square'))}",
            "city": city()["text"],
            "region": writer.letters(2),
            "zip": writer.digits(5),
            "postcode": f"{writer.letters(1, 2)}{writer.digits(1, 2)} "
            f"{writer.digits(1)}{writer.letters(2)}",
        }
        flat = f"Flat {writer.digits(1, 2)}, " if writer.odd() and writer.chance(0.4) else ""
        shown = {key: part for key, part in parts.items() if f"{{{key}}}" in layout}
        return shown | {"text": flat + layout.format(**parts)}

    return draw


def identifier(writer: Writer) -> Field:
    """A name in a program."""
    styles: list[Callable[[list[str]], str]] = [
        "_".join,
        "-".join,
        " ".join,
        lambda words: "".join(map(str.capitalize, words)),
        lambda words: words[0] + "".join(map(str.capitalize, words[1:])),
    ]
    usual, wanted = writer.rng.sample(styles, 2)

    def draw() -> Value:
        words = [writer.word() for _ in range(writer.rng.randint(2, 4))]
        return {"text": usual(words), "restyled": wanted(words), "head": words[0]}

    return draw


def version(writer: Writer) -> Field:
    """Numbers between dots, as in a release or an IP address."""
    counts = writer.rng.choice(((3,), (4,), (2, 3)))
    prefix = writer.rng.choice(("", "", "v", f"{writer.word()}-", f"{writer.name()}/"))

    def draw() -> Value:
        parts = [
            writer.digits(1, writer.rng.randint(1, 3)) for _ in range(writer.rng.choice(counts))
        ]
        value = {
            "major": parts[0],
            "minor": parts[1],
            "last": parts[-1],
            "two": ".".join(parts[:2]),
        }
        return value | {"text": prefix + ".".join(parts), "whole": ".".join(parts)}

    return draw


def sentence(writer: Writer) -> Field:
    """Free text, with one thing of note somewhere in it."""
    rng = writer.rng
    marked = rng.choice(("#{}", "@{}", "({})", '"{}"'))
    inner = rng.choice((email, phone, code, place, version))(writer)
    layout = marked if writer.chance(0.35) else "{}"
    cue = f"{writer.word()}{rng.choice(('', ':'))}" if writer.chance(0.3) else ""

    def draw() -> Value:
        found = inner()["text"]
        before, after = ([writer.word() for _ in range(rng.randint(0, 4))] for _ in range(2))
        text = " ".join(filter(None, [*before, cue, layout.format(found), *after]))
        return {"text": text + ("." if writer.odd() else ""), "found": found}

    return draw


def listing(writer: Writer) -> Field:
    """A varying number of items."""
    rng = writer.rng
    item = rng.choice(
        (writer.word, writer.name, lambda: writer.digits(1, 4), lambda: writer.letters(1))
    )
    usual, wanted = rng.sample((", ", ",", ";", "|", " ", "-", "/"), 2)

    def draw() -> Value:
        items = [item() for _ in range(rng.randint(1 if writer.odd() else 2, 5))]
        value = {"first": items[0], "last": items[-1], "rest": usual.join(items[1:])}
        return value | {"text": usual.join(items), "rejoined": wanted.join(items)}

    return draw


def jumble(writer: Writer) -> Field:
    """Random characters of a few classes, such as a key or a hash."""
    classes = (string.ascii_lowercase, string.ascii_uppercase, string.digits, "-", ".", " ")
    chosen = writer.rng.sample(classes[:3], writer.rng.randint(1, 3))
    chosen += writer.rng.sample(classes[3:], writer.rng.choice((0, 0, 1)))
    shortest = writer.rng.randint(1, 6)
    longest = shortest + writer.rng.choice((0, 4, 8))

    stickiness = writer.rng.choice((0, 0.6, 0.85))
    # Two halves, with a character between them of a class that neither has.
    middles = [kind for kind in (*classes, "(") if kind not in chosen]
    middle = writer.rng.choice(middles) if writer.chance(0.4) else ""

    def run() -> str:
        kinds = [writer.rng.choice(chosen)]
        for _ in range(writer.rng.randint(shortest, longest) - 1):
            keeps = len(kinds[-1]) > 1 and writer.chance(stickiness)
            kinds.append(kinds[-1] if keeps else writer.rng.choice(chosen))
        return "".join(map(writer.rng.choice, kinds)).strip() or "x"

    def draw() -> Value:
        if not middle:
            return {"text": run()}
        head, tail = run(), run()
        mark = f"({run()})" if middle == "(" else writer.rng.choice(middle)
        value = {"head": head, "tail": tail, "middle": mark.strip("() ") or tail}
        return value | {"text": head + mark + tail, "from": (mark + tail).strip()}

    return draw
