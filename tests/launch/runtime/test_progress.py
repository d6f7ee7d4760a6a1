import logging

from launch.runtime import progress


def test_a_log_gets_plain_lines_and_no_bar(capsys, monkeypatch):
    lines = []
    monkeypatch.setattr(
        logging.getLogger(progress.__name__), "info", lambda _, bar: lines.append(str(bar))
    )
    assert list(progress.with_progress("ab", "quick", 2, "task")) == ["a", "b"]
    assert lines == []
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    list(progress.with_progress("ab", "slow", 2, "task"))
    assert [line.split(",")[0] for line in lines] == ["slow: task 1 of 2", "slow: task 2 of 2"]
    assert capsys.readouterr() == ("", "")
