"""The record of a reproduced table as text, Markdown, LaTeX, HTML and a chart."""

import re
from collections.abc import Sequence

from launch.data.files import JsonObject
from launch.reports import charts, markup
from launch.training.scores import aligned, percent

Record = JsonObject  # as `reproduce` stores it
SMOKE = "The preset smoke only checks an installation, so these figures mean nothing."
_LATEX = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"±": r"$\pm$", "³": "$^3$", "−": "$-$"},
}


def as_text(record: Record) -> str:
    """The caption, the table and the notes, for a terminal."""
    return "\n\n".join([_caption(record), aligned(_grid(record)), "\n".join(_notes(record))])


def as_files(record: Record) -> dict[str, str]:
    """The contents of the files that stand beside the JSON, by suffix."""
    files = {".md": _as_markdown(record), ".tex": _as_latex(record)}
    return files | {".svg": chart} if (chart := _as_chart(record)) else files


def as_html(record: Record) -> list[str]:
    """The caption, the table, any chart and the notes, as pieces of a page."""
    header, *rows = _grid(record)
    details = (markup.text("p", note) for note in _how_made(record))
    return [
        markup.text("h2", _title(record)),
        markup.notice(SMOKE) if _is_smoke(record) else "",
        markup.table(header, rows),
        _as_chart(record),
        *(markup.text("p", note) for note in (_counts_note(record), *_findings(record)) if note),
        markup.folded("How it was made", *details),
    ]


def _as_markdown(record: Record) -> str:
    header, *rows = _grid(record)
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    lines.insert(1, "|" + "---|" * len(header))
    # Indented, so that paths and messages stay text.
    notes = "\n".join(f"    {note}" for note in _notes(record))
    return "\n\n".join([_caption(record), "\n".join(lines), notes]) + "\n"


def _as_latex(record: Record) -> str:
    """A float that needs no package, and is narrow enough for a page. The notes are comments."""
    grid = _grid(record, with_details=False)
    header, *rows = (" & ".join(map(_latex_text, cells)) + r" \\" for cells in grid)
    names = 1 + _has_several_tasks(record)
    alignment = "l" * names + "r" * (len(grid[0]) - names)
    lines = [f"% {note}" for note in _notes(record)]
    lines += [r"\begin{table}", r"\footnotesize", r"\setlength{\tabcolsep}{3pt}"]
    # Unlike \centering, the box also centres a table that is wider than the text.
    lines += [r"\makebox[\linewidth]{%", rf"\begin{{tabular}}{{{alignment}}}", r"\hline"]
    lines += [header, r"\hline", *rows, r"\hline", r"\end{tabular}}"]
    lines += [rf"\caption{{{_latex_text(_caption(record))}}}", r"\end{table}"]
    return "\n".join(lines) + "\n"


def _latex_text(text: str) -> str:
    return "".join(_LATEX.get(char, char) for char in text)


def _as_chart(record: Record) -> str:
    """The mean curve of each row, or nothing if the table has none."""
    lines = {
        row["name"]: list(enumerate(row["curve"], -1)) for row in record["rows"] if "curve" in row
    }
    if not lines:
        return ""
    return charts.as_svg([charts.Chart("Mean over seeds", record["curve_axis"], lines)])


def _title(record: Record) -> str:
    return f"{record['title']}{' in %' if record['unit'] else ''}"


def _caption(record: Record) -> str:
    """It has all that must stay with the figures, where the notes are only comments."""
    remarks = " ".join(filter(None, [_counts_note(record), SMOKE if _is_smoke(record) else ""]))
    return f"{_title(record)}. {remarks}" if remarks else _title(record)


def _is_smoke(record: Record) -> bool:
    return any(row["config_name"].endswith("/smoke") for row in record["rows"])


def _counts_note(record: Record) -> str:
    """A row that failed, or that an earlier release stored, has no counts."""
    counted = [row["counts"] for row in record["rows"] if "counts" in row]
    by_column = {
        title: " or ".join(f"{count:,}" for count in sorted(set(filter(None, counts))))
        for title, *counts in zip(record["columns"], *counted, strict=True)
    }
    parts = [f"{counts} for {title}" for title, counts in by_column.items() if counts]
    return f"Inputs scored: {'; '.join(parts)}." if parts else ""


def _has_several_tasks(record: Record) -> bool:
    return len({row["task"] for row in record["rows"]}) > 1


def _grid(record: Record, *, with_details: bool = True) -> list[list[str]]:
    """The header and the rows. A column that would be empty is left out."""
    rows, unit = record["rows"], record["unit"]
    columns: list[tuple[str, Sequence[str]]] = []
    if _has_several_tasks(record):
        columns.append(("Task", [row["task"] for row in rows]))
    columns.append(("Method", [row["name"] for row in rows]))
    columns.append(("Seeds", [str(len(row["seeds"])) for row in rows]))
    for number, title in enumerate(record["columns"]):
        ours = ["failed" if row["error"] else _mean(row["cells"][number], unit) for row in rows]
        columns.append((title, ours))
        columns.append((record["source"], [_figure(row["published"][number]) for row in rows]))
    if with_details:
        by_seed = [_each_seed(row["cells"][-1], unit) for row in rows]
        columns.append((f"{record['columns'][-1]}, by seed", by_seed))
        columns.append(("Minutes", [_minutes(row["wall_time"]) for row in rows]))
    filled = [[title, *cells] for title, cells in columns if any(cells)]
    return [list(line) for line in zip(*filled, strict=True)]


def _mean(cell: JsonObject | None, unit: str) -> str:
    if not cell:
        return "-"
    mean = _score(cell["mean"], unit)
    if cell["deviation"] is None:
        return mean
    decimals = len(mean.partition(".")[2])
    return f"{mean} ± {cell['deviation'] * (100 if unit else 1):.{decimals}f}"


def _each_seed(cell: JsonObject | None, unit: str) -> str:
    if not cell or len(cell["values"]) == 1:
        return ""
    return ", ".join(_score(value, unit) for value in cell["values"])


def _score(value: float, unit: str) -> str:
    text = percent(value).removesuffix("%") if unit else f"{value:.2f}"
    return text.replace("-", "−")


def _figure(published: float | None) -> str:
    return "" if published is None else str(published).replace("-", "−")


def _minutes(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds / 60:.1f}"


def _notes(record: Record) -> list[str]:
    """Each is one line."""
    return [re.sub(r"\s", " ", note) for note in (*_findings(record), *_how_made(record))]


def _findings(record: Record) -> list[str]:
    """Any paired lead, and why any row failed."""
    failed = (row for row in record["rows"] if row["error"])
    return [
        *([_lead_note(record)] if record.get("lead") else []),
        *(f"Failed: {row['task']}, {row['name']}: {row['error']}" for row in failed),
    ]


def _how_made(record: Record) -> list[str]:
    rows = record["rows"]
    versions = {
        f"latent-jax {found['latent-jax']} with JAX {found['jax']}"
        for row in rows
        for found in row["versions"]
    }
    devices = {device for row in rows for device in row["devices"]}
    notes = [record["command"]]
    for command in dict.fromkeys(row["command"] for row in rows if "command" in row):
        names = dict.fromkeys(row["name"] for row in rows if row.get("command") == command)
        notes.append(f"Kept from an earlier command ({'; '.join(names)}): {command}")
    if devices:
        notes.append(f"Trained by {', '.join(sorted(versions))}, on {', '.join(sorted(devices))}.")
        notes.append("± is the deviation over seeds. Minutes are the wall time of one seed's run.")
    for name, data in dict.fromkeys((row["config_name"], row["data"]) for row in rows):
        alike = [row for row in rows if (row["config_name"], row["data"]) == (name, data)]
        notes.append(_config_note(name, alike))
    return [*notes, f"{record['table']}.json has each row's whole config."]


def _lead_note(record: Record) -> str:
    lead = record["lead"]
    ahead, behind = lead["rows"]
    mean, low, high = (_score(value, "%") for value in (lead["mean"], *lead["interval"]))
    return (
        f"{record['columns'][-1]}, {ahead} minus {behind}: {mean} points "
        f"(95% interval {low} to {high}, paired over {lead['count']} tasks)."
    )


def _config_note(name: str, rows: Sequence[JsonObject]) -> str:
    """With the changes to the preset that all of its rows have."""
    first = rows[0]
    shared = [
        f"{field}={value}"
        for field, value in first["changes"].items()
        if all(row["changes"].get(field) == value for row in rows)
    ]
    changes = f" with {', '.join(shared)}" if shared else ""
    return f"Config: {name}{changes}. Data: {first['data']}."
