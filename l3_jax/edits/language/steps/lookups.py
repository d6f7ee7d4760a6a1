"""Looking a cell up: in the user's own table, or among countries, languages and currencies.

The built-in tables have the codes of ISO 3166, 639 and 4217 from pycountry, and Babel's names.
"""

import dataclasses
import functools
from collections.abc import Iterator
from typing import Any, Self

import babel
import babel.numbers

from l3_jax.edits.language.cells import Cell
from l3_jax.edits.language.lookup_tables import ANY_COLUMN, LookupTable, is_spelt_alike
from l3_jax.edits.language.names import quoted
from l3_jax.edits.language.number_reading import read_amount
from l3_jax.edits.language.pieces import Naming, Rewriting, Said, Slots

_HEADERS = {
    "country": ("country name", "two-letter country code", "three-letter country code"),
    "language": ("language name", "two-letter language code", "three-letter language code"),
    "currency": ("currency name", "currency code", "currency symbol"),
    "region": ("region name", "region code"),
}
# The short forms and variants in CLDR's English, which Babel leaves out.
_OTHER_COUNTRY_NAMES = {
    "BA": ("Bosnia",),
    "CD": ("Congo (DRC)",),
    "CG": ("Congo (Republic)",),
    "CI": ("Ivory Coast",),
    "CV": ("Cape Verde",),
    "GB": ("UK",),
    "MM": ("Myanmar",),
    "NZ": ("Aotearoa New Zealand",),
    "PS": ("Palestine",),
    "SZ": ("Swaziland",),
    "TL": ("East Timor",),
    "TR": ("Turkey",),
}


def _spellings(entry: Any, *fields: str) -> list[str]:
    return [getattr(entry, field, "") for field in fields]


@functools.cache
def built_in(topic: str, country: str = "") -> LookupTable:
    """Of one of _HEADERS. Regions are those of one country, such as its states."""
    import pycountry  # only when it is needed, for a quick start

    english = babel.Locale("en")
    rows: list[list[str]] = []
    entry: Any
    if topic == "country":
        for entry in pycountry.countries:
            others = _spellings(entry, "name", "official_name", "common_name")
            others += _OTHER_COUNTRY_NAMES.get(entry.alpha_2, ())
            rows.append([english.territories[entry.alpha_2], entry.alpha_2, entry.alpha_3, *others])
    elif topic == "language":
        for entry in pycountry.languages:
            if code := getattr(entry, "alpha_2", ""):
                others = _spellings(entry, "name", "bibliographic")
                rows.append([english.languages.get(code, entry.name), code, entry.alpha_3, *others])
    elif topic == "currency":
        for entry in pycountry.currencies:
            symbol = babel.numbers.get_currency_symbol(code := entry.alpha_3, english)
            rows.append([english.currencies.get(code, entry.name), code, symbol, entry.name])
    else:
        regions: Any = pycountry.subdivisions.get(country_code=country) or ()
        rows = sorted([entry.name, entry.code.partition("-")[2], entry.code] for entry in regions)
    return LookupTable(country, _HEADERS[topic], rows, is_built_in=True)


@dataclasses.dataclass(frozen=True)
class Lookup(Rewriting):
    """A cell of the row that the text is the key of. Rows that disagree give nothing."""

    table: LookupTable
    key: int  # a column of the table
    value: int

    WORDINGS = (
        r"look(?:ed)? up (?:it )?in (?P<table><text>) from (?P<key><text>) to (?P<value><text>)",
        r"(?:(?:convert|converted|written) (?:it )?)?(?:as|to|into) (?:the |a |its )?(?:iso )?"
        r"(?:(?P<letters>two|three|2|3) letter )?(?:us )?"
        r"(?P<topic>country|language|currency|region|state|province) "
        r"(?P<field>name|code|abbreviation|symbol)s?(?: in (?P<country><text>))?",
    )
    SAMPLES = (
        'the text, looked up in "prices.csv" from "sku" to "price"',
        "the text, as the two-letter country code",
        "the text, as the state name",
    )
    LACK = "the table has no such entry, or has several that differ"
    COST = 1.0

    def apply(self, text: str) -> str | None:
        values = {row[self.value] for row in self.table.rows_for(text, self.key)}
        if len(values) != 1:
            return None
        (value,) = values
        return _in_full(value) or None

    def ignores_case_for(self, text: str) -> bool:
        """Whether a user's table has the text as a key only in another case."""
        rows = self.table.rows_for(text, self.key)
        return bool(rows) and not is_spelt_alike(rows[0][self.key], text)

    def words(self, name: Naming) -> str:
        table = self.table
        if table.is_built_in:
            where = f" in {quoted(table.name)}" if table.name else ""
            return f"as the {table.header[self.value]}{where}"
        key, value = quoted(table.header[self.key]), quoted(table.header[self.value])
        return f"looked up in {quoted(table.name)} from {key} to {value}"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self:
        if said["table"]:
            table = slots.table(said["table"])
            return cls(table, *(_place(table, slots.text(said[end])) for end in ("key", "value")))
        topic, country = said["topic"], ""
        if topic in ("region", "state", "province"):
            given = slots.text(said["country"]) if said["country"] else "US"
            found = built_in("country").rows_for(given, ANY_COLUMN)
            if not found or (topic != "state" and not said["country"]):
                raise ValueError('say which country, as in: as the region name in "CA"')
            topic, country = "region", found[0][1]
        header = _HEADERS[topic]
        field = "code" if said["field"] == "abbreviation" else said["field"]
        places = [place for place, name in enumerate(header) if name.endswith(field)]
        if not places or (said["country"] and not country):
            raise ValueError(f"what is known of a {topic} is its {', its '.join(header)}")
        place = places[-1] if said["letters"] in ("three", "3") else places[0]
        return cls(built_in(topic, country), ANY_COLUMN, place)

    def tags(self) -> Iterator[str]:
        yield "a lookup"


def _in_full(cell: str) -> str:
    """A number's value, where its look rounds it or hides its sign."""
    if not isinstance(cell, Cell) or not cell.number:
        return cell
    shown = {read_amount(str(cell), comma) for comma in (False, True)} - {None}
    return cell.number if shown and read_amount(cell) not in shown else cell


def _place(table: LookupTable, name: str) -> int:
    folded = [heading.casefold() for heading in table.header]
    if name.casefold() not in folded:
        raise ValueError(f"{table.name} has no column {name!r}; it has {', '.join(table.header)}")
    return folded.index(name.casefold())
