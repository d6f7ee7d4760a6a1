import pytest

from launch.tasks.strings import experiment
from launch.training import loop

SWEEP = "sweep", "--config=strings/smoke"


def test_a_grid_ends_with_each_settings_mean_and_spread(l3, tmp_path, monkeypatch):
    def train(experiment, run, steps_per_call):
        config = run.config
        accuracy = (config.seed + len(config.episodes.buckets)) / 10
        return {"seed": config.seed, "scores": {"val": {"accuracy": accuracy}}}

    monkeypatch.setattr(loop, "train", train)
    monkeypatch.setattr(experiment, "make_experiment", lambda *_: None)
    flags = f"--workdir={tmp_path}", "--over=seed=0,2,4", "--over=episodes.buckets=(),((1,2,3),)"
    assert l3(*SWEEP, *flags).out.splitlines() == [
        "episodes.buckets  seeds  val accuracy",
        "()                3      20.00 ± 20.00 (0.00 to 40.00)",
        "((1,2,3),)        3      30.00 ± 20.00 (10.00 to 50.00)",
    ]
    rows = l3(*SWEEP, *flags, "--json").json["results"]
    assert len({folder for row in rows for folder in row["workdirs"]}) == 6


def test_each_run_has_its_workdir_and_a_finished_one_is_not_repeated(l3, tmp_path):
    words = *SWEEP, f"--workdir={tmp_path}", "--over=seed=3,4", "--config.method=identity", "--json"
    first, again = l3(*words), l3(*words)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["seed=3", "seed=4"]
    assert (again.json, again.err.count("finished already")) == (first.json, 2)


@pytest.mark.parametrize(
    ("over", "phrase"),
    [
        ("seed", "FIELD=A,B"),
        ("sead=1", "Did you mean seed"),
        ("seed=1,x", "type int"),
        ("seed=1,1", "twice"),
    ],
)
def test_mistakes_are_refused_before_any_run(l3, tmp_path, over, phrase):
    assert l3(*SWEEP, f"--workdir={tmp_path}/runs", f"--over={over}").is_refusal(phrase)
    assert not (tmp_path / "runs").exists()


def test_a_sweeps_folder_is_reported_with_all_its_runs(l3, tmp_path):
    l3(*SWEEP, f"--workdir={tmp_path}/sweep", "--over=seed=3,4", "--config.method=identity")
    done = l3("report", tmp_path / "sweep", f"--out={tmp_path}/page.html", "--examples=0", "--json")
    assert done.json["runs"] == [f"{tmp_path}/sweep/seed={seed}" for seed in (3, 4)]
