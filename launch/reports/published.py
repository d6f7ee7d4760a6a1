"""Test scores as their papers give them: accuracy in %, or for navigation the reward."""

SCORES: dict[str, dict[str, float]] = {
    # Andreas, Klein and Levine (2018). Navigation's are from the authors' logs.
    "strings": {"l3": 76, "meta": 62, "meta_joint": 59, "multitask": 50, "identity": 18},
    "shapes": {"l3": 70, "meta": 64, "meta_joint": 64, "multitask": 59},
    "navigation": {"l3": 2.32, "multitask": 0.51, "scratch": 0.02},
    # Havrylov, Kruszewski and Joulin (2019), with the rivals' that they quote.
    "listops": {"cooperative": 99.2, "gold": 98.7, "lstm": 71.5, "rl_spinn": 60.7, "gumbel": 57.6},
    "sst2": {"cooperative": 90.2, "gold": 88.0, "rl_spinn": 86.5, "gumbel": 90.7},
    "sst5": {"cooperative": 51.5, "gold": 51.0, "gumbel": 53.7},
    "snli": {"cooperative": 85.1, "lstm": 80.6, "rl_spinn": 80.5, "soft_cyk": 81.6, "gumbel": 85.6},
    "multinli": {"cooperative": 70.7, "lstm": 69.1, "rl_spinn": 67.4, "gumbel": 69.5},
}
