"""Time zones by name. A name may stand for several, and then settles only what they agree on."""

import collections
import datetime
import functools
import importlib.resources
import re
import zoneinfo

from l3_jax.edits.language.calendar_names import is_weekday, month_number
from l3_jax.edits.language.date_reading import TIME, read_offset

Zones = tuple[datetime.tzinfo, ...]  # all that a name may mean; none for an unknown one
_AFTER_A_TIME = re.compile(r"\.?,? ?[(\[]?(?P<name>[^\W\d_]+(?:/[-+\w/]+)?)")
_JOINTS = frozenset(("on", "h", "hrs", "uhr"))  # words after a time that name no zone
_YEAR = 2024  # whose abbreviations are read


@functools.cache
def _keys() -> dict[str, str]:
    """Each zone's key, by itself and by its city in lower case.

    A city within a country's folder, as in America/Argentina/San_Juan, has namesakes elsewhere.
    """
    cities = {
        key.partition("/")[2].replace("_", " "): key for key in _places() if key.count("/") == 1
    }
    keys = {key: key for key in zoneinfo.available_timezones()}
    return {name.casefold(): key for name, key in (cities | keys).items()}


def _places() -> list[str]:
    """The keys that are named for a place, and not the older names such as Australia/West."""
    table = importlib.resources.files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8")
    return [line.split("\t")[2] for line in table.splitlines() if not line.startswith("#")]


@functools.cache
def _abbreviations() -> dict[str, set[datetime.tzinfo]]:
    offsets: dict[str, set[datetime.tzinfo]] = collections.defaultdict(set)
    for zone in map(zoneinfo.ZoneInfo, _places()):
        for when in (datetime.datetime(_YEAR, month, 15, tzinfo=zone) for month in (1, 7)):
            offset = when.utcoffset() or datetime.timedelta()
            offsets[str(when.tzname())].add(datetime.timezone(offset))
    return dict(offsets)


@functools.lru_cache(maxsize=1024)
def zones_named(name: str) -> Zones:
    """By a name such as Europe/Paris, Paris, CET or +01:00."""
    if (seconds := read_offset(f"00:00:00 {name}")) is not None:
        return (datetime.timezone(datetime.timedelta(seconds=seconds)),)
    key = _keys().get(name.casefold())
    by_abbreviation = _abbreviations().get(name, ()) if name.isupper() else ()
    return (*by_abbreviation, *([zoneinfo.ZoneInfo(key)] if key else []))


def own_zone_name(text: str) -> str:
    """What stands after the text's time in the place of a zone, or nothing. It may be unknown."""
    if (seconds := read_offset(text)) is not None:
        hours, minutes = divmod(abs(seconds) // 60, 60)
        return f"{'-' if seconds < 0 else '+'}{hours:02}:{minutes:02}"
    time = TIME.search(text)
    word = _AFTER_A_TIME.match(text, time.end()) if time else None
    name = word["name"] if word else ""
    is_of_the_date = name and (month_number(name) or is_weekday(name))
    return "" if is_of_the_date or name.lower() in _JOINTS else name


def offset_at(local: datetime.datetime, zones: Zones) -> datetime.timedelta | None:
    """How far a local time is ahead of UTC.

    None if the zones disagree, or if a change of clocks skips or repeats that time.
    """
    offsets = {zone.utcoffset(local.replace(fold=fold)) for zone in zones for fold in (0, 1)}
    return offsets.pop() if len(offsets) == 1 else None


def local_time(utc: datetime.datetime, zones: Zones) -> datetime.datetime | None:
    """What the zones' clocks show at a time in UTC, or None if they disagree."""
    aware = utc.replace(tzinfo=datetime.UTC)
    times = {aware.astimezone(zone).replace(tzinfo=None) for zone in zones}
    return times.pop() if len(times) == 1 else None
