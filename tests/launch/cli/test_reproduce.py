"""`reproduce`, on a toy task and on the papers' tables."""

import json
import shutil

import pytest

from launch.tasks.registry import Registry
from launch.training import reproduction
from tests.conftest import run_here
from tests.launch.faults import toy_tables


@pytest.fixture
def reproduce(capsys, tmp_path):
    def run(name, *flags, folder=None):
        workdir = f"--workdir={tmp_path / (folder or name)}"
        return run_here(
            toy_tables.main, capsys, "reproduce", name, workdir, *toy_tables.FLAGS, *flags
        )

    return run


def test_a_table_has_each_rows_mean_and_deviation_in_every_format(reproduce, tmp_path, capsys):
    done = reproduce("first", "--seeds=3", "--baseline_seeds=1", "--json")
    wide, plain, oracle = done.json["rows"]
    assert (wide["seeds"], wide["cells"][1]["deviation"]) == ([0], None)
    assert wide["config"]["model"]["width"] == wide["changes"]["model.width"] == 40
    assert plain["cells"][1]["values"] == pytest.approx([0.16, 0.17, 0.18])
    assert oracle["workdirs"] == plain["workdirs"]
    folder = tmp_path / "first"
    assert json.loads((folder / "first.json").read_text()) == done.json
    markdown, latex = ((folder / name).read_text("utf-8") for name in ("first.md", "first.tex"))
    assert "| l3 | 3 | 8.5 ± 0.5 | 1 | 17.0 ± 1.0 | 2 | 16.0, 17.0, 18.0 |" in markdown
    assert "| l3, told (oracle) | 3 | 67.0 ± 1.0 |  | 67.0 ± 1.0 |  |" in markdown
    assert r"meta\_joint & 1 & 20.0 &  & 40.0 & 7.5 \\" in latex
    assert r"\caption{A \& B in \%. Inputs scored: 1 for Val; 1 for Test. The preset smoke" in latex
    for text in markdown, latex:
        assert all(fact in text for fact in ("latent-jax", "x cpu", "strings/smoke with steps=2"))

    moved = shutil.move(folder, tmp_path / "moved")
    page = tmp_path / "page.html"
    assert run_here(toy_tables.main, capsys, "report", moved, f"--out={page}").status == 0
    html = page.read_text("utf-8")
    assert "<td>17.0 ± 1.0</td>" in html and "A &amp; B" in html and "method=l3,seed=0" in html


def test_the_lead_is_paired_by_task_once_both_rows_are_there(reproduce, tmp_path):
    assert reproduce("first", "--methods=l3", "--seeds=2", "--json").json["lead"] is None
    lead = reproduce("first", "--methods=meta_joint", "--json").json["lead"]
    # The differences are 0, 1, 0.5 and -1, with a deviation of 0.8539.
    assert (lead["mean"], lead["interval"]) == (0.125, [-0.7118, 0.9618])
    note = "Test, l3 minus meta_joint: 12.5 points (95% interval −71.2 to 96.2, paired over 4"
    assert note in (tmp_path / "first/first.md").read_text("utf-8")


def test_rows_on_different_data_are_not_paired(reproduce):
    reproduce("first", "--methods=l3")
    other = reproduce("first", "--methods=meta_joint", "--config.data.seed=1", "--json")
    assert other.json["lead"] is None


def test_it_goes_on_from_what_is_there(reproduce):
    before = reproduce("first", "--methods=l3", "--json").json["rows"]
    more = reproduce("first", "--methods=l3", "--seeds=2", "--json")
    assert (more.err.count("validation accuracy"), more.err.count("evaluating")) == (1, 2)
    assert more.json["rows"][1]["cells"][1]["values"][0] == before[1]["cells"][1]["mean"]
    longer = reproduce("first", "--methods=l3", "--config.steps=3")
    assert "resuming from step 2" in longer.err and "evaluating" in longer.err
    assert reproduce("first", "--config.batch_size=2").is_refusal("another config")


def test_the_rows_that_a_command_leaves_out_stay_in_the_table(reproduce, tmp_path):
    whole = reproduce("first", "--json").json
    again = reproduce("first", "--methods=l3", "--seeds=2", "--json").json
    assert [len(row["seeds"]) for row in again["rows"]] == [1, 2, 2]
    assert again["rows"][0] == {**whole["rows"][0], "command": whole["command"]}
    markdown = (tmp_path / "first/first.md").read_text("utf-8")
    assert "| meta_joint | 1 |" in markdown and f"(meta_joint): {whole['command']}" in markdown

    (tmp_path / "first/first.json").write_text(json.dumps({**again, "preset": "paper"}))
    assert reproduce("first", "--tasks=strings").is_refusal("holds first with --preset=paper")


def test_a_failed_row_stops_no_other_and_tables_share_runs(reproduce, tmp_path):
    reproduce("first", "--methods=l3")
    done = reproduce("second")
    assert done.status == 1 and "Failed: strings, multitask: the loss is not finite" in done.out
    failed, shared = json.loads((tmp_path / "second/second.json").read_text())["rows"]
    assert (failed["cells"], shared["cells"][1]["mean"]) == ([None, None], pytest.approx(0.16))
    assert shared["workdirs"] == ["../first/runs/strings-smoke/method=l3,seed=0"]
    other = reproduce("second", "--methods=l3", "--config.model.width=30", "--json", folder="third")
    assert other.json["rows"][0]["cells"][1]["mean"] == pytest.approx(0.3)


@pytest.mark.parametrize(("flags", "expected"), [([], [7, 5]), (["--config.log_every=3"], [3, 3])])
def test_baselines_get_their_own_values_unless_a_flag_sets_them(
    reproduce, tmp_path, flags, expected
):
    reproduce("second", *flags)
    rows = json.loads((tmp_path / "second/second.json").read_text())["rows"]
    assert [row["config"]["log_every"] for row in rows] == expected


def test_no_run_on_other_data_is_taken(reproduce, tmp_path):
    (data := tmp_path / "strings.txt").write_text("old")
    flags = "--methods=l3", f"--data={tmp_path}/{{task}}.txt", "--json"
    assert reproduce("first", *flags).json["rows"][0]["data"] == str(data)
    data.write_text("new")
    assert reproduce("second", *flags).json["rows"][0]["workdirs"][0].startswith("runs/")
    shutil.rmtree(tmp_path / "second")
    again = reproduce("first", *flags)
    assert again.status == 2 and "holds a run on other data" in again.err


def test_missing_data_is_one_mistake_and_writes_no_table(reproduce, tmp_path):
    done = reproduce("first", "--data=gone")
    assert (done.status, done.err.splitlines()[-1]) == (2, "l3: error: gone: no such file")
    assert not (tmp_path / "first/first.json").exists()


def test_a_users_own_file_is_not_replaced(reproduce, tmp_path):
    (tmp_path / "first").mkdir()
    (tmp_path / "first/first.tex").write_text("mine")
    assert reproduce("first").is_refusal("first.tex that is not from `reproduce`")


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ("table4", "no table 'table4'"),
        ("table2 --preset=quik", "Did you mean strings/quick"),
        ("table2 --seeds=0,1,2", "how many seeds"),
        ("table2 --seeds=0", "how many seeds"),
        ("table2 --methods=met", "Did you mean meta"),
        ("table2 --tasks=shapes", "The choices are strings"),
        ("table2 --config.method=meta", "--methods picks"),
        ("table3 --config.language=regex", "set config.language themselves"),
    ],
)
def test_refusals(l3, tmp_path, words, phrase):
    assert l3("reproduce", *words.split(), f"--workdir={tmp_path}").is_refusal(phrase)


def test_with_no_name_it_lists_the_tables_and_their_costs(l3, tree):
    assert l3("reproduce", "table2").is_refusal("--workdir")
    listed = l3("reproduce", "--json").json | tree("reproduce", "--json").json
    assert listed.keys() >= {"table1", "table2", "table3", "figure8", "ablation", "inference"}
    for table in listed.values():
        assert all(table["costs"][preset] for preset in ("smoke", "quick", "paper"))


@pytest.mark.parametrize("table", Registry().tables.values(), ids=lambda table: table.name)
def test_every_row_has_a_config_at_every_scale_and_flags_that_eval_takes(table):
    registry = Registry()
    for task, rows in table.rows.items():
        assert len({row.name for row in rows}) == len(rows)
        for row in rows:
            assert len(row.published) in (0, len(table.columns))
            for name, scale in table.scales.items():
                values = {**scale.values, "method": row.method, **row.values}
                config = registry.load_config(f"{task}/{scale.preset or name}", values)
                assert config.method == row.method
            for column in table.columns:
                registry.tasks[task].evaluate.flags(**row.flags, **column.flags)
        reproduction.check_overrides(rows, {"seed": "1", "steps": "1"})


@pytest.mark.long
def test_a_row_with_flags_is_what_eval_gives(l3, tmp_path):
    flags = "--preset=smoke", "--methods=multitask", "--config.search.recombine=true", "--json"
    joined, whole = l3("reproduce", "unseen_rules", *flags, f"--workdir={tmp_path}").json["rows"]
    assert whole["workdirs"] == joined["workdirs"] and whole["curve"] != joined["curve"]
    model = f"--model={tmp_path / whole['workdirs'][0]}"
    told = l3("eval", model, "--recombine=false", "--json").json
    assert [cell["mean"] for cell in whole["cells"]] == [told["search_reward"], told["reward"]]
    assert whole["curve"] == told["curve"]["means"]
    assert "multitask, whole vectors" in (tmp_path / "unseen_rules.svg").read_text("utf-8")


@pytest.mark.long
def test_long_inputs_are_scored_by_eval(tree, tmp_path):
    done = tree("reproduce", "long_inputs", "--preset=smoke", f"--workdir={tmp_path}", "--json")
    assert None not in done.json["rows"][0]["cells"]
    scores = [json.loads(path.read_text()) for path in (tmp_path / "scores").iterdir()]
    assert sorted(name for found in scores for name in found["by_length"]) == [
        "200-300",
        "900-1000",
    ]
