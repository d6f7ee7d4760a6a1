"""Two processes on loopback stand in for a pod."""

import concurrent.futures
import signal
import socket

import pytest

from launch.runtime import hosts
from tests.launch.faults import toy, toy_tables, uneven

TOY = toy.__name__, *toy.FLAGS


@pytest.mark.long
def test_a_run_moves_from_one_host_to_two_and_back(train, two_hosts, losses, tmp_path):
    alone, moved = tmp_path / "alone", f"--workdir={tmp_path / 'moved'}"
    expected = train(f"--workdir={alone}").json["scores"]["test"]
    assert train(moved, f"--fault=7:{signal.SIGTERM}").status == 143
    first, second = two_hosts(
        *TOY, moved, host_flags=((), [f"--fault=22:{signal.SIGTERM}"]), devices=2
    )
    assert (first.status, second.status) == (143, 143), (first, second)
    assert all(
        phrase in first.err for phrase in ("4 x cpu on 2 hosts", "from step 7", "saved step 23")
    )
    assert (first.out, second.out, second.err) == ("", "", "l3: interrupted\n")
    assert train(moved).json["scores"]["test"]["accuracy"] == pytest.approx(
        expected["accuracy"], 1e-4
    )
    assert losses(tmp_path / "moved") == pytest.approx(losses(alone), 1e-4)
    scores = [
        (workdir / "metrics.jsonl").read_text().count('"val/count": 7')
        for workdir in tmp_path.iterdir()
    ]
    assert scores == [3, 3]


@pytest.mark.long
def test_a_batch_that_the_devices_do_not_divide(train, two_hosts, losses, tmp_path):
    expected = train(f"--workdir={tmp_path / 'one'}", "--config.batch_size=6").json["scores"]
    first, second = two_hosts(
        *TOY, f"--workdir={tmp_path / 'two'}", "--config.batch_size=6", devices=2
    )
    assert ("splits only 2 ways" in first.err, second) == (True, (0, "", ""))
    assert first.json["scores"]["test"]["accuracy"] == pytest.approx(
        expected["test"]["accuracy"], 1e-4
    )
    assert losses(tmp_path / "two") == pytest.approx(losses(tmp_path / "one"), 1e-4)


@pytest.mark.long
def test_two_hosts_take_several_seeds_and_steps_in_a_call(two_hosts, losses, tmp_path):
    words = "sweep", "--config=uneven/toy", "--over=seed=0,1", "--config.steps=12"
    assert uneven.main([*words, f"--workdir={tmp_path}/lone", "--seeds_at_once=1"]) == 0
    together = f"--workdir={tmp_path}/two", "--seeds_at_once=2", "--steps_per_call=3"
    first, second = two_hosts(uneven.__name__, *words, *together, devices=2)
    assert ("seeds 0, 1 together" in first.err, second) == (True, (0, "", "")), first.err
    for seed in "seed=0", "seed=1":
        expected = losses(tmp_path / "lone" / seed)
        assert losses(tmp_path / "two" / seed) == pytest.approx(expected, 1e-4)


@pytest.mark.long
def test_two_hosts_make_a_table_and_go_on_past_a_failed_row(two_hosts, tmp_path):
    def reproduce(name):
        words = "reproduce", name, f"--workdir={tmp_path}", "--seeds=2", "--seeds_at_once=2"
        return two_hosts(toy_tables.__name__, *words, *toy_tables.FLAGS)

    first, second = reproduce("second")
    assert (first.status, second) == (1, (1, "", "")), first.err
    assert "16.5 ± 0.7" in first.out and "Failed: strings, multitask" in first.out
    first, second = reproduce("first")
    assert (first.status, second.status, second.out) == (0, 0, ""), first.err
    assert "66.5 ± 0.7" in first.out and "finished already" in first.err


@pytest.mark.parametrize("victim", [0, 1])
def test_when_a_host_dies_the_other_says_so(two_hosts, tmp_path, victim):
    host_flags = [[f"--fault=12:{signal.SIGKILL}"] * (index == victim) for index in range(2)]
    survivor = two_hosts(*TOY, f"--workdir={tmp_path}", host_flags=host_flags)[1 - victim]
    assert survivor.status != 0
    # If host 0 dies, JAX may notice first, and end the process in its own words.
    assert "another host has stopped" in survivor.err or "another task died" in survivor.err


@pytest.mark.parametrize("host_flags", [((), None), (None, ())])
def test_when_a_host_never_starts_the_other_says_so(two_hosts, tmp_path, host_flags):
    (done,) = filter(
        None, two_hosts(*TOY, f"--workdir={tmp_path}", "--host_timeout=1", host_flags=host_flags)
    )
    assert done.is_refusal("not all hosts joined within 1 s")


@pytest.mark.long
def test_hosts_must_share_the_workdir(two_hosts, tmp_path):
    host_flags = [[f"--workdir={tmp_path / name}"] for name in "ab"]
    assert all(
        done.is_refusal("host 1", "must share the workdir")
        for done in two_hosts(*TOY, host_flags=host_flags)
    )
    assert not (tmp_path / "a/checkpoints").exists()


@pytest.mark.long
def test_distributed_reads_its_place_from_slurm(python, alone, losses, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    job = {"SLURM_JOB_ID": "1", "SLURM_STEP_NODELIST": "127.0.0.1", "SLURM_NTASKS": "2"}
    job |= {"JAX_COORDINATOR_PORT": port, "JAX_COORDINATOR_BIND_ADDRESS": f"127.0.0.1:{port}"}

    def task(index):
        words = *TOY, f"--workdir={tmp_path}", "--distributed"
        return python("-m", *words, devices=1, SLURM_PROCID=index, SLURM_LOCALID=index, **job)

    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        first, second = pool.map(task, "01")
    assert (first.json["device"], second) == ("2 x cpu on 2 hosts", (0, "", ""))
    assert losses(tmp_path) == pytest.approx(losses(alone), 1e-4)


def test_distributed_leaves_the_detection_to_jax(train, tmp_path, monkeypatch):
    def no_cluster(*given, cluster_detection_method, **_):
        assert (given, cluster_detection_method) == ((None, None, None), None)
        raise ValueError("coordinator_address should be defined.")

    monkeypatch.setattr(hosts.jax.distributed, "initialize", no_cluster)
    assert train(f"--workdir={tmp_path}", "--distributed").is_refusal("neither Cloud TPU nor Slurm")


def test_importing_every_module_starts_no_device(python):
    code = (
        "import importlib, pkgutil, jax, l3_jax, launch, tree_jax\n"
        "for package in l3_jax, launch, tree_jax:\n"
        "    for module in pkgutil.walk_packages(package.__path__, package.__name__ + '.'):\n"
        "        importlib.import_module(module.name)\n"
        "jax.config.update('jax_num_cpu_devices', 3)\n"  # refused once there are devices
        "print(jax.device_count('cpu'))"
    )
    assert python("-c", code).out == "3\n"


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        (["--host_count=2"], "go together"),
        (["--coordinator=127.0.0.1", "--host_count=2", "--host_index=0"], "HOST:PORT"),
        (["--coordinator=127.0.0.1:9", "--host_count=2", "--host_index=2"], "less than"),
    ],
)
def test_refusals(train, tmp_path, flags, phrase):
    assert train(f"--workdir={tmp_path}", *flags).is_refusal(phrase)
