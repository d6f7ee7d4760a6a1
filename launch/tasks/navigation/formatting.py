"""Navigation's scores as text."""

from collections.abc import Mapping
from typing import Any

_TASKS_SHOWN = 10


def format_reward(scores: Mapping[str, Any]) -> str:
    text = f"reward {scores['search_reward']:.2f} after the search"
    if "reward" in scores:
        low, high = scores["interval"]
        text += f", {scores['reward']:.2f} after fine-tuning (95% interval {low:.2f} to {high:.2f})"
    return f"{text}; the expert's is {scores['expert_reward']:.2f} ({scores['count']} tasks)"


def format_report(report: Mapping[str, Any]) -> str:
    lines = [f"{report['split']}, {report['method']}: {format_reward(report)}"]
    lines.append(
        f"episodes for each task: {report['search_episodes']} in the search, "
        f"{report['episodes']:.0f} in all"
    )
    if report["method"] == "l3":
        lines += ["", f"{'treasure':22} reward  description"]
        lines += [
            f"{task['rule']:22} {task['reward']:6.2f}  {task['description']}"
            for task in report["tasks"][:_TASKS_SHOWN]
        ]
        if (more := report["count"] - _TASKS_SHOWN) > 0:
            lines.append(f"and {more} more, which --json lists")
    return "\n".join(lines)
