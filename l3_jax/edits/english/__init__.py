"""Rules as English. `read_rule(write_rule(rule))` is the rule again."""
