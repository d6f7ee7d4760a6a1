import os

import pytest

from launch.runtime import devices


def test_a_cpu_keeps_its_own_sizes():
    if devices.is_accelerator():
        pytest.skip("this is not a CPU")
    assert (devices.at_once(8), devices.batching(on_cpu=8).size) == (8, 8)


@pytest.mark.parametrize(("gigabytes", "factor"), [(0.2, 1), (15, 16), (60, 64), (105, 128)])
def test_an_accelerators_sizes_follow_its_memory(monkeypatch, gigabytes, factor):
    monkeypatch.setattr(devices, "is_accelerator", lambda: True)
    monkeypatch.setattr(devices, "memory_bytes", lambda: int(gigabytes * 1e9))
    assert devices.at_once(3) == devices.batching(0, on_cpu=3).size == 3 * factor
    assert devices.batching(5, on_cpu=3).size == 5


def test_memory_is_found_without_sysconf_which_windows_lacks(monkeypatch):
    monkeypatch.delattr(os, "sysconf")
    assert devices.memory_bytes() > 10**8


@pytest.mark.parametrize(
    ("backend", "flags", "is_exact"),
    [
        ("cpu", "", True),
        ("gpu", "", False),
        ("gpu", "--xla_gpu_deterministic_ops=false", False),
        ("gpu", "--xla_dump_to=x --xla_gpu_deterministic_ops=true", True),
    ],
)
def test_a_gpu_is_exact_only_with_xlas_flag(monkeypatch, backend, flags, is_exact):
    monkeypatch.setattr(devices.jax, "default_backend", lambda: backend)
    monkeypatch.setenv("XLA_FLAGS", flags)
    assert devices.repeats_exactly() == is_exact


@pytest.mark.parametrize(("folder", "is_remote"), [("gs://bucket/cache", True), ("cache", False)])
def test_xla_is_handed_no_folder_in_a_remote_cache(python, folder, is_remote):
    script = (
        "import jax; from launch.runtime import devices; devices.use_compilation_cache(); "
        "print(jax.config.jax_persistent_cache_enable_xla_caches)"
    )  # it compiles nothing, so the cache is never opened
    done = python("-c", script, JAX_COMPILATION_CACHE_DIR=folder)
    assert (done.status, done.out.strip() == "none") == (0, is_remote)


def test_an_accelerators_precision_is_part_of_a_caches_key(monkeypatch):
    monkeypatch.setattr(devices.jax, "default_backend", lambda: "tpu")
    with devices.jax.default_matmul_precision("highest"):
        exact = devices.rounding()
    assert (exact, devices.rounding()) == ("-tpu-highest", "-tpu-None")


def test_a_damaged_compiled_program_is_replaced_without_a_warning(python, tmp_path):
    script = (
        "import jax; from launch.runtime import devices; devices.use_compilation_cache(); "
        "jax.config.update('jax_persistent_cache_min_compile_time_secs', 0); jax.numpy.sin(1.0)"
    )
    python("-c", script, JAX_COMPILATION_CACHE_DIR=str(tmp_path))
    (entry,) = tmp_path.glob("*sin-*-cache")
    entry.write_bytes(entry.read_bytes()[:50])
    done = python("-c", script, JAX_COMPILATION_CACHE_DIR=str(tmp_path))
    assert (done.status, done.err) == (0, "") and entry.stat().st_size > 50
