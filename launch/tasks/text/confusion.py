"""Which classes a model takes for which."""

import collections
import statistics
from collections.abc import Sequence

from launch.training.experiment import Scores


def class_scores(
    truths: Sequence[str], predictions: Sequence[str], classes: Sequence[str]
) -> Scores:
    """Accuracy by label, macro F1, and counts by truth and then by prediction.

    As in scikit-learn, macro F1 is a mean over the classes that are true or predicted somewhere.
    """
    pairs = collections.Counter(zip(truths, predictions, strict=True))
    true, predicted = collections.Counter(truths), collections.Counter(predictions)
    met = [label for label in dict.fromkeys([*classes, *true]) if true[label] or predicted[label]]
    return {
        "macro_f1": statistics.fmean(
            2 * pairs[label, label] / (true[label] + predicted[label]) for label in met
        ),
        "by_label": {
            label: {"accuracy": pairs[label, label] / true[label], "count": true[label]}
            for label in met
            if true[label]
        },
        "confusion": {
            label: {other: pairs[label, other] for other in met if pairs[label, other]}
            for label in met
            if true[label]
        },
    }
