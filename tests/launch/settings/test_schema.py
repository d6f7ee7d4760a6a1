import numpy as np
import pytest

from launch import UserError, configs
from launch.settings.schema import to_fields
from launch.storage.configs import preset_names
from launch.tasks.registry import BUILT_IN, Registry
from launch.tasks.strings.config import SCHEMA
from launch.training.optimizers import schedule
from launch.training.scores import accuracy_scores


@pytest.mark.parametrize("name", preset_names(task.schema for task in BUILT_IN))
def test_presets_pass_their_own_checks_and_survive_json(name):
    config = configs.load(name)
    assert (
        Registry().task_of(config).schema.from_fields(to_fields(config)).to_dict()
        == config.to_dict()
    )


def test_overrides_are_typed_and_leave_the_original_alone():
    original = configs.load("strings/paper")
    overrides = {
        "method": "meta",
        "steps": "1_000",
        "optimizer.learning_rate": "1",
        "search.fit_first": "true",
        "episodes.buckets": "[[4, 5, 6]]",
    }
    config = SCHEMA.with_overrides(original, overrides)
    assert [config[name] for name in overrides] == ["meta", 1000, 1.0, True, ((4, 5, 6),)]
    assert original.steps == 75_000


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("stpes", "1", "Did you mean steps"),
        ("model", "1", "no field 'model'"),
        ("steps", "many", "type int"),
        ("steps", "1.5", "type int"),
        ("steps", "", "type int"),
        ("seed", "-1", "at least 0"),
        ("batch_size", "0", "more than 0"),
        ("method", "L3", "one of l3, meta"),
        ("episodes.buckets", "(1, 2)", "lengths"),
    ],
)
def test_bad_overrides(name, text, message):
    with pytest.raises(UserError, match=message):
        SCHEMA.with_overrides(configs.load("strings/smoke"), {name: text})


def test_a_python_file_is_a_config(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        "from launch import configs\n"
        "def get_config():\n"
        "    config = configs.load('strings/quick')\n"
        "    config.seed = 7\n"
        "    return config\n"
    )
    config = configs.load(str(path))
    assert (config.seed, config.model.architecture) == (7, "pointer")
    path.write_text(path.read_text().replace("config.seed", "config.sead"))
    with pytest.raises(UserError, match='Did you mean "seed"'):
        configs.load(str(path))


def test_the_schedule_rises_holds_and_falls():
    settings = configs.load("strings/paper").optimizer
    np.testing.assert_allclose([schedule(settings, 10)(step) for step in (0, 9)], 1e-3, rtol=1e-6)
    settings.update(learning_rate=4.0, warmup_steps=1, decay_share=0.4)
    assert [schedule(settings, 10)(step) for step in range(10)] == [2, 4, 4, 4, 4, 4, 4, 3, 2, 1]


def test_wilsons_interval():
    # The roots of (k / n - p) ** 2 = 1.96 ** 2 * p * (1 - p) / n.
    assert accuracy_scores(50, 100)["interval"] == [0.4038, 0.5962]
    assert accuracy_scores(0, 20)["interval"] == [0.0, 0.1611]


@pytest.mark.parametrize(
    ("preset", "field", "advice"),
    [
        ("strings/smoke", "learning_rate", "Did you mean optimizer.learning_rate?"),
        ("listops/smoke", "width", "Did you mean composer.width or parser.width?"),
        ("listops/smoke", "parser.widht", "Did you mean parser.width?"),
        ("shapes/smoke", "features", "Did you mean features.kind or features.weights?"),
        ("shapes/smoke", "zzz", "The command `configs NAME` prints all fields."),
    ],
)
def test_an_unknown_field_gets_only_the_nearest(preset, field, advice):
    with pytest.raises(UserError) as refusal:
        configs.with_values(configs.load(preset), {field: 1})
    assert str(refusal.value) == f"the config has no field {field!r}. {advice}"
