"""A small run of each task, with its data."""

from launch.tasks.registry import Registry
from tests.launch.tasks.photos import albums
from tests.launch.tasks.terms import pairs
from tests.launch.tasks.text import encoders

PROGRAMS = {name: task.program for name, task in Registry().tasks.items()}
TASKS = tuple(PROGRAMS)
PAPER_TASKS = tuple(
    name for name, task in Registry().tasks.items() if "paper" in task.schema.presets
)
MODULES = {"l3": "launch.l3", "latent-tree": "launch.tree"}


def data_flags(task, folder, words=12):
    """Text tasks get a file of 35 rows or more, in which `words` different words occur."""
    if task in ("strings", "shapes", "navigation", "edits", "listops", "logic"):
        return []
    if task == "photos":
        return albums.training_flags(folder)
    if task == "grammar":
        return encoders.grammar_flags(folder)
    if task == "terms":
        return pairs.training_flags(folder)
    rows = []
    for number in range(max(35, words)):
        text = " ".join(f"w{(number + 5 * place) % words}" for place in range(1 + number % 30))
        texts = f"{text}\tw{number % 3}" if task.endswith("nli") else text
        rows.append(f"{texts}\t{number % 2}\t{('val', 'test', *['train'] * 3)[number % 5]}\n")
    header = "sentence1\tsentence2" if task.endswith("nli") else "text"
    (folder / "rows.tsv").write_text(f"{header}\tlabel\tsplit\n" + "".join(rows))
    return [f"--data={folder}/rows.tsv"]


def training(task, folder):
    """The module to run, and its arguments. No split's size is a multiple of the devices."""
    sizes = {"listops": ["--config.data.test_size=7", "--config.data.longest_test=16"]}
    if PROGRAMS[task] == "l3" and task != "photos":
        sizes[task] = ["--config.data.val_tasks=3", "--config.data.test_tasks=3"]
    flags = [*data_flags(task, folder), *sizes.get(task, []), "--config.eval_batch_size=1"]
    return MODULES[PROGRAMS[task]], ["train", f"--config={task}/smoke", "--json", *flags]
