"""A date's pattern as people give it: by a sample ("14 March 2021") or in codes ("DD/MM/YYYY")."""

import datetime
import re
from typing import NamedTuple

from l3_jax.edits.language.calendar_names import MONTH_FIELDS, meanings
from l3_jax.edits.language.date_patterns import FIELD_KINDS, fields_of, write_pattern
from l3_jax.edits.language.date_reading import NOTATIONS, ORDERS, TIME

# Patterns of one field have names of their own.
FIELD_NAMES = {
    "{YYYY}": "year",
    "{YY}": "short year",
    "{MMMM}": "month name",
    "{MMM}": "short month name",
    "{M}": "month number",
    "{D}": "day of the month",
    "{dddd}": "weekday",
    "{ddd}": "short weekday",
    "{Q}": "quarter",
    "{W}": "week number",
    "{DDD}": "day of the year",
    "{H}": "hour",
    "{m}": "minute",
}
# The second shows whether a day or an hour has a leading zero.
_SAMPLES = (datetime.datetime(2021, 3, 14, 15, 30, 45), datetime.datetime(2021, 3, 4, 9, 30, 45))
_SAMPLE_FIELDS = {"2021": "YYYY", "21": "YY", "03": "MM", "3": "M", "14": "D"}
_PERCENT_CODES = dict(
    zip("YyBbmdAaHIMSpj", "YYYY YY MMMM MMM MM DD dddd ddd HH hh mm ss A DDD".split(), strict=True)
)
_WORD_CODES = {"day": "DD", "month": "MM", "year": "YYYY", "am/pm": "A", "tt": "A"}
_DATE_FIELD = r"%?(day|month|year|d++|m++|y++)\W*"
_CODE = re.compile(r"(?i:day|month|year|am/pm|tt)|Do|([A-Za-z])\1*")
_TOKEN = re.compile(r"\{\w+\}|\d+(?:st|nd|rd|th)?|[^\W\d_]+(?:-feira)?")


class Layout(NamedTuple):
    """How to write a date."""

    pattern: str
    language: str = "English"


def write_layout(pattern: str, language: str) -> str:
    """The plainest clause that `read_layout` takes back to this pattern."""
    wordings = [("like", write_pattern(pattern, sample, language)) for sample in _SAMPLES]
    for word, text in (*wordings, ("as", re.sub("[{}]", "", pattern))):
        try:
            if read_layout(text, language) == (pattern, language):
                return f'written {word} "{text}"'
        except ValueError:
            continue
    return f'written as "{pattern}"'


def read_layout(text: str, language: str = "English") -> Layout:
    """The pattern that a sample or codes stand for. Raises ValueError if that is not clear."""
    if "{" in text:
        layout = Layout(text, language)
    elif "%" in text:
        pattern = re.sub(r"%(.)", lambda code: f"{{{_PERCENT_CODES.get(code[1])}}}", text)
        layout = Layout(pattern, language)
    elif re.search(r"\d", text) or text.lower() in meanings():
        layout = _from_sample(text, language)
    else:
        layout = Layout(_from_codes(text), language)
    fields = fields_of(layout.pattern)
    if not fields or not set(fields) <= set(FIELD_KINDS):
        raise ValueError(f'"{text}" is not a date such as "14 March 2021" or "DD/MM/YYYY"')
    return layout


def read_order(text: str) -> str:
    """The one of NOTATIONS that a text such as "dd/mm/yyyy" names. Raises ValueError if none."""
    text = text.lower()
    if text in NOTATIONS:
        return text
    codes = re.fullmatch(rf"{_DATE_FIELD}(?:{_DATE_FIELD})?(?:{_DATE_FIELD})?(?:t?%?h.*)?", text)
    initials = [code[0] for code in codes.groups() if code] if codes else []
    for order in ORDERS:
        fields = [field[0] for field in order.split("/")]
        if fields[:1] == initials[:1] and [each for each in fields if each in initials] == initials:
            return order
    raise ValueError(f"a date is read as one of: {', '.join(ORDERS)}")


def claims_utc(pattern: str) -> bool:
    """Whether a pattern writes a time, and says that it is in UTC."""
    return bool(re.search(r"\{(?:mm|ss|A|a)\} ?(?:Z|UTC|GMT)\b", pattern))


def _from_codes(text: str) -> str:
    has_half = bool(re.search(r"(?i)(?<![a-z])(a|am/pm|tt)$|[hms]a$", text))

    def field(match: re.Match[str]) -> str:
        code, letter = match[0], match[0][0].lower()
        before, after = text[: match.start()], text[match.end() :]
        if code in ("T", "Z"):
            return code
        if code.lower() == "month" and " " in text:  # as in "Month D, YYYY"
            code = "MMMM"
        elif code.lower() in _WORD_CODES:
            code = _WORD_CODES[code.lower()]
        elif letter == "m":
            is_minute = re.search(r"[hH][:.]?$", before) or re.match(r":[sS]", after)
            code = code.lower() if is_minute else code.upper()
        elif letter == "h":
            code = code.lower() if has_half else code.upper()
        elif letter == "s" or (letter == "d" and len(code) > 2):
            code = code.lower()
        elif letter in "dy" and code != "Do":
            code = code.upper()
        return f"{{{code}}}"

    return _CODE.sub(field, text)


def _time_pattern(match: re.Match[str]) -> str:
    if match["half"]:
        fields = {"hour": "{hh}" if match["hour"].startswith("0") else "{h}"}
    else:
        fields = {"hour": "{HH}" if len(match["hour"]) == 2 else "{H}"}
    fields |= {"minute": "{mm}", "second": "{ss}"}
    pattern, at = "", match.start()
    for name, field in fields.items():
        if match[name]:
            pattern += match.string[at : match.start(name)] + field
            at = match.end(name)
    if match["half"]:
        half = "{A}" if match["half"].isupper() else "{a}"
        pattern += match.string[at : match.start("half")] + half
    return pattern


def _from_sample(sample: str, language: str) -> Layout:
    if re.search(r":\d\d[.,]\d|:\d\d ?\+\d|:\d\d:\d\d ?-\d", sample):
        raise ValueError("a time is written with no fraction of a second, and no offset")
    text = TIME.sub(_time_pattern, sample, count=1)
    text = re.sub(r"\bQ[1-4]\b", "Q{Q}", text)
    text = re.sub(r"(?<!\d)(?:19|20)\d\d[01]\d[0-3]\d(?!\d)", "{YYYY}{MM}{DD}", text)
    tokens = _TOKEN.findall(text)
    fields: dict[int, str] = {}
    for index, token in enumerate(tokens):
        if senses := meanings().get(token.lower()):
            spoken = [sense for sense in senses if sense[0] == language]
            language, fields[index], _ = (spoken or senses)[0]
    figures = {index: token for index, token in enumerate(tokens) if token[0].isdigit()}
    has_month = any(field in MONTH_FIELDS for field in fields.values())
    fields |= _figure_fields(figures, has_month, sample)
    for index, word in enumerate(tokens[:-1]):
        is_unknown = index not in fields and word.isascii() and word.isalpha()
        if is_unknown and fields.get(index + 1) in ("M", "MM"):  # "Week 10" is not October
            raise ValueError(f'"{sample}" does not show what the number after "{word}" is')
    if "MM" in fields.values():  # 14/03 has room for two digits in both
        fields |= {i: "DD" for i, field in fields.items() if field == "D" and len(tokens[i]) == 2}
    written = (f"{{{fields[i]}}}" if i in fields else token for i, token in enumerate(tokens))
    return Layout(_TOKEN.sub(lambda _: next(written), text), language)


def _figure_fields(figures: dict[int, str], has_month: bool, sample: str) -> dict[int, str]:
    """Which of a sample's numbers is the year, the month and the day."""
    texts = list(figures.values())
    is_our_sample = len(set(texts)) == len(texts) and set(texts) <= set(_SAMPLE_FIELDS)
    if is_our_sample and not (has_month and {"3", "03"} & set(texts)):
        return {index: _SAMPLE_FIELDS[text] for index, text in figures.items()}
    fields = {index: "YYYY" for index, text in figures.items() if re.fullmatch(r"\d{4}", text)}
    short = [index for index in figures if index not in fields]
    is_year_first = bool(fields) and bool(short) and min(fields) < min(short)
    if not fields and len(short) == (2 if has_month else 3):
        fields[short.pop()] = "YY"
    values = [int(re.sub(r"\D", "", figures[index])) for index in short]
    if len(short) == 1:
        kinds = "D" if has_month else "M"
    elif len(short) == 2 and not has_month and (is_year_first or max(values) > 12):
        kinds = "DM" if values[0] > 12 else "MD"
    elif not short:
        kinds = ""
    else:
        raise ValueError(
            f'"{sample}" does not show which number is the day. '
            'Give a date such as "14/03/2021", or codes such as "DD/MM/YYYY"'
        )
    for index, kind in zip(short, kinds, strict=True):
        text = figures[index]
        is_padded = text.startswith("0") or (kind == "M" and len(text) == 2)
        fields[index] = "Do" if not text.isdigit() else kind * (2 if is_padded else 1)
    return fields
