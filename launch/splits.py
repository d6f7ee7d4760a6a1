"""What every task's data has in common: the names of its splits, and the size of a made one."""

GENERATED = "generated"
SPLITS = ("train", "val", "test")
UNSPLIT = "all"  # the one split of a file or folder that names none
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def held_out_count(total: int, most: int) -> int:
    """For validation, when the data has no such split."""
    return min(most, max(1, total // 10))
