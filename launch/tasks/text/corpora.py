"""The published corpora: their labels, and where their archives are."""

from typing import NamedTuple

SENTIMENTS = ("very negative", "negative", "neutral", "positive", "very positive")
RELATIONS = ("entailment", "neutral", "contradiction")
# In the order that files number them.
LABELS = {
    "sst2": ("negative", "positive"),
    "sst5": SENTIMENTS,
    "snli": RELATIONS,
    "multinli": RELATIONS,
}
PAIR_TASKS = ("snli", "multinli")


class Archive(NamedTuple):
    """Where a corpus is published, and the hash that its file must have."""

    title: str
    url: str
    algorithm: str
    digest: str


_SST = Archive(
    "Stanford Sentiment Treebank",
    "https://nlp.stanford.edu/sentiment/trainDevTestTrees_PTB.zip",
    "md5",
    "5c3b23ce88089053fd3efeb4a34f614d",
)
ARCHIVES = {
    "sst2": _SST,
    "sst5": _SST,
    "snli": Archive(
        "SNLI corpus",
        "https://nlp.stanford.edu/projects/snli/snli_1.0.zip",
        "sha256",
        "afb3d70a5af5d8de0d9d81e2637e0fb8c22d1235c2749d83125ca43dab0dbd3e",
    ),
    "multinli": Archive(
        "MultiNLI corpus",
        "https://cims.nyu.edu/~sbowman/multinli/multinli_1.0.zip",
        "sha256",
        "049f507b9e36b1fcb756cfd5aeb3b7a0cfcb84bf023793652987f7e7e0957822",
    ),
}
