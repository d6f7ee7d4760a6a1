"""The result of `l3 infer` on edits, for a terminal."""

import re
from collections.abc import Sequence
from pathlib import Path

from l3_jax.edits.language.names import counted
from l3_jax.edits.tasks import MAX_CELL_LENGTH
from launch.data.files import JsonObject

_MOST_LISTED = 20  # missed examples, and rows if a file has them all
_WIDEST_COLUMN = 50
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def format_report(report: JsonObject, out: Path | None = None) -> str:
    """With `out`, which has all the rows, only the first few are listed."""
    rows = report["predictions"]
    listed = [] if _fills_in_nothing(report) else _listed(rows, out)
    sections = [_rule(report), _rows(listed) + _summary(rows, out), _advice(report)]
    if others := report["alternatives"]:
        sections.append(["Other rules that fit:", *(f"  {row['description']}" for row in others)])
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _shown(given: str | Sequence[str]) -> str:
    """A cell, or several, on one line."""
    text = given if isinstance(given, str) else " | ".join(given)
    text = text if len(text) <= MAX_CELL_LENGTH else f"{text[: _WIDEST_COLUMN - 3]}..."
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def _fills_in_nothing(report: JsonObject) -> bool:
    """Whether one reason, which is given with the rule, leaves every row empty."""
    is_refuted = report["examples"] and not report["fitted"]
    return bool(is_refuted) and not any(row["output"] for row in report["predictions"])


def _rule(report: JsonObject) -> list[str]:
    count, lines = report["examples"], []
    if (report["input_columns"], report["output_column"]) != (["input"], "output"):
        inputs = ", ".join(map(repr, report["input_columns"]))
        lines.append(f"Filling in {report['output_column']!r} from {inputs}.")
    if report["searched"] and report["description"] is None:
        return [
            *lines,
            f"No rule fits the {counted(count, 'example')}, so the cells stay empty. "
            "A rule works on what its row holds; --lookup gives it a table to look in.",
        ]
    lines.append(f"Description: {report['description'] or '(none)'}")
    if count:
        lines.append(f"It reproduces {report['fitted']} of {counted(count, 'example')}.")
    typos = {row["line"] for row in report["typos"]}
    missed = report["missed"][: max(_MOST_LISTED, len(typos))]
    for row in missed:
        verdict = " is a likely typo" if row["line"] in typos else ""
        lines.append(
            f"  line {row['line']}{verdict}: {_shown(row['input'])} gives "
            f"{_shown(row['predicted']) or 'nothing'}, not {_shown(row['output'])}"
        )
    if more := len(report["missed"]) - len(missed):
        lines.append(f"  and {more} more")
    if not report["searched"] and report["predictions"] and _fills_in_nothing(report):
        lines.append(
            "So the cells stay empty. Reword the description, leave it out to search for a rule, "
            "or name a new column with --output."
        )
    return lines


def _listed(rows: Sequence[JsonObject], out: Path | None) -> Sequence[JsonObject]:
    """All of them or, if a file has them all, the first that need a look and then others."""
    if not out:
        return rows
    first = sorted(rows, key=lambda row: not row["note"])[:_MOST_LISTED]
    return sorted(first, key=lambda row: row["line"])


def _rows(listed: Sequence[JsonObject]) -> list[str]:
    pairs = [(_shown(row["input"]), _shown(row["output"])) for row in listed]
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*pairs, strict=True)]
    lines = []
    for row, (given, output) in zip(listed, pairs, strict=True):
        confidence = f"{int(100 * row['confidence'] + 1e-9):3}%"
        if row["doubtful"]:
            remark = f"{confidence}  check: {_shown(row['note'])}"
        else:
            remark = f"left empty: {row['note']}" if row["note"] else confidence
        lines.append(f"  {given:{widths[0]}} -> {output:{widths[1]}}  {remark}")
    return lines


def _summary(rows: Sequence[JsonObject], out: Path | None) -> list[str]:
    if not out:
        return []
    doubtful = sum(row["doubtful"] for row in rows)
    empty = sum(bool(row["note"]) for row in rows) - doubtful
    return [
        f"Wrote {out}: {counted(len(rows) - empty, 'row')} filled in, "
        f"of which {doubtful} to check; {empty} left empty."
    ]


def _advice(report: JsonObject) -> list[str]:
    row = report["next_row"]
    return [f"Fill in line {row['line']} next: {_shown(row['input'])}"] if row else []
