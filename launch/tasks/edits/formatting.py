"""The result of `l3 infer` on edits, for a terminal."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from l3_jax.edits.english.names import counted
from l3_jax.edits.inference import NO_RULE

Entry = Mapping[str, Any]
_MOST_LISTED = 20  # missed examples, and rows if a file has them all
_WIDEST_COLUMN = 50
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def format_report(report: Entry, out: Path | None = None) -> str:
    sections = [_rule(report), _rows(report["predictions"], out), _advice(report)]
    if others := report["alternatives"]:
        sections.append(["Other rules that fit:", *(f"  {row['description']}" for row in others)])
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _shown(given: str | Sequence[str]) -> str:
    """A cell, or several, on one line."""
    text = given if isinstance(given, str) else " | ".join(given)
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def _rule(report: Entry) -> list[str]:
    count, lines = report["examples"], []
    if (report["input_columns"], report["output_column"]) != (["input"], "output"):
        inputs = ", ".join(map(repr, report["input_columns"]))
        lines.append(f"Filling in {report['output_column']!r} from {inputs}.")
    if report["searched"] and report["description"] is None:
        return [
            *lines,
            f"No rule fits the {counted(count, 'example')}, so the cells stay empty. "
            "A rule can cut, join and rewrite what a row holds, but cannot look anything up.",
        ]
    lines.append(f"Description: {report['description'] or '(none)'}")
    if count:
        lines.append(f"It reproduces {report['fitted']} of {counted(count, 'example')}.")
    for row in report["missed"][:_MOST_LISTED]:
        verdict = " is a likely typo" if row == report["typo"] else ""
        lines.append(
            f"  line {row['line']}{verdict}: {_shown(row['input'])} gives "
            f"{_shown(row['predicted']) or 'nothing'}, not {_shown(row['output'])}"
        )
    return lines


def _rows(rows: Sequence[Entry], out: Path | None) -> list[str]:
    """All of them or, if a file has them all, the first that need a look and then others."""
    listed = [row for row in rows if row["note"] != NO_RULE]
    if out:
        first = sorted(listed, key=lambda row: not row["note"])[:_MOST_LISTED]
        listed = sorted(first, key=lambda row: row["line"])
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
    if out:
        doubtful = sum(row["doubtful"] for row in rows)
        empty = sum(bool(row["note"]) for row in rows) - doubtful
        lines.append(
            f"Wrote {out}: {counted(len(rows) - empty, 'row')} filled in, "
            f"of which {doubtful} to check; {empty} left empty."
        )
    return lines


def _advice(report: Entry) -> list[str]:
    row = report["next_row"]
    return [f"Fill in line {row['line']} next: {_shown(row['input'])}"] if row else []
