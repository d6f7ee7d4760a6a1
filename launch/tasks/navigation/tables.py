"""Figure 8 of Andreas, Klein and Levine (2018), and the same on rules that training never saw."""

from launch.training.tables import Column, Row, Scale, Table

FIGURE8 = Table(
    "figure8",
    "Treasure hunting, mean reward",
    columns=(
        Column("After the search", score="search_reward"),
        Column("After fine-tuning", score="reward"),
    ),
    rows={
        "navigation": (
            Row("scratch", (None, 0.02)),
            Row("multitask", (-0.1, 0.51)),
            Row("l3", (0.82, 2.32)),
        )
    },
    scales={"smoke": Scale("1 minute"), "quick": Scale("6 minutes"), "paper": Scale("12 minutes")},
    unit="",
    source="Authors' logs",
    curve="curve.means",
    curve_axis="updates after the search (-1: during it)",
)

_UNSEEN = {"data.unseen_rules": "true"}
_HOT = {"temperature": "3"}  # chosen on the validation rules
UNSEEN_RULES = FIGURE8._replace(
    name="unseen_rules",
    title="Treasure hunting by rules that training never saw, mean reward",
    rows={
        "navigation": (
            Row("multitask", values=_UNSEEN),
            Row("l3", values=_UNSEEN),
            Row("l3", (), "temperature 3", _UNSEEN, _HOT),
            Row("l3", (), "true instruction", _UNSEEN, {"oracle": "description"}, oracle=True),
        )
    },
)
