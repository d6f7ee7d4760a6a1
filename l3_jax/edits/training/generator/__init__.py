"""Generated tasks, with columns as varied and untidy as real ones.

An output is made from the known parts of a record, and not by a rule of the language. So the
proposer learns which rules follow a person's intent, and sees tasks that no rule solves.
"""
