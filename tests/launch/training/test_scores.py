from launch.training.scores import accuracy_scores, format_accuracy, percent
from launch.training.task import strict_json


def test_only_a_perfect_score_prints_as_100():
    shares = 0.5, 0.9994, 0.9998, 0.999999, 1.0
    assert list(map(percent, shares)) == ["50.0%", "99.9%", "99.98%", "99.9999%", "100.0%"]
    assert "100." not in format_accuracy(accuracy_scores(99_999, 100_000))
    assert format_accuracy(accuracy_scores(7, 7)).endswith("64.6% to 100.0%)")


def test_json_is_valid_whatever_the_numbers():
    assert strict_json({"é": [float("nan"), -float("inf"), 0.5]}) == '{"é": [null, null, 0.5]}'
