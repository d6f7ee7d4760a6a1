"""The flags of `eval` on a model of grammar."""

from launch.runtime.errors import UserError
from launch.settings.flags import flag, flag_set
from launch.tasks.text.flags import TreebankFlags


@flag_set
class GrammarEvalFlags(TreebankFlags):
    teacher: bool = flag(
        "score the trees of the teacher that the parser imitated",
        default=False,
        action="store_true",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.teacher and self.beam > 1:
            raise UserError("--teacher has no --beam: it finds its best tree exactly")
