"""Table 1 of Andreas, Klein and Levine (2018)."""

from launch.training.tables import Column, Row, Scale, Table

TABLE1 = Table(
    "table1",
    "Few-shot image classification, accuracy",
    columns=(
        Column("Val, old", "val", "old.accuracy"),
        Column("Val, new", "val", "new.accuracy"),
        Column("Val", "val"),
        Column("Test"),
    ),
    rows={
        "shapes": (
            Row("multitask", (64, 49, 57, 59)),
            Row("meta", (63, 62, 62, 64)),
            Row("meta_joint", (63, 69, 66, 64)),
            Row("l3", (70, 72, 71, 70)),
            Row(
                "l3", (77, 80, 79, 78), "true caption", flags={"oracle": "description"}, oracle=True
            ),
        )
    },
    scales={
        "smoke": Scale("1 minute"),
        "quick": Scale("12 minutes"),
        "paper": Scale("45 minutes, after 2 hours for VGG-16's features, which are kept"),
    },
)
