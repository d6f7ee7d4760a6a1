"""Compiles the `paper` presets for 16 accelerators without any, and prints what each would hold.

See `make compile-tpu` and `make compile-gpu`.
"""

import argparse
import math

import jax
from jax.experimental.topologies import get_topology_desc

from tests.launch.faults.programs import programs
from tests.launch.faults.tasks import PAPER_TASKS

# What XLA would ask of the card itself.
H100 = """
platform_name: "CUDA"
device_description_str: "NVIDIA H100 80GB HBM3"
runtime_version { major: 13 }
dnn_version_info { major: 9 minor: 12 }
gpu_device_info {
  cuda_compute_capability { major: 9 }
  core_count: 132  fpus_per_core: 128  clock_rate_ghz: 1.98
  device_memory_size: 85000000000  memory_bandwidth: 3350000000000  l2_cache_size: 52428800
  threads_per_warp: 32  threads_per_block_limit: 1024  threads_per_core_limit: 2048
  registers_per_block_limit: 65536  registers_per_core_limit: 65536
  shared_memory_per_block: 49152  shared_memory_per_block_optin: 232448
  shared_memory_per_core: 233472
  block_dim_limit_x: 2147483647  block_dim_limit_y: 65535  block_dim_limit_z: 65535
}
"""
DEVICES = {
    "tpu": lambda: get_topology_desc("v5e:4x4", "tpu").devices,
    "gpu": lambda: get_topology_desc("", "cuda", target_config=H100, topology="1x2x8").devices,
}
# Tuning would run kernels. Without it, XLA finds no Triton tiling for one of ListOps' products.
OPTIONS = {"gpu": {"xla_gpu_autotune_level": 0, "xla_gpu_enable_triton_gemm": False}}


def largest_input(name, traced):
    batch = jax.tree.leaves(traced.args_info[0][1 if name == "step" else -1])
    return max((leaf.shape for leaf in batch), key=math.prod)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=DEVICES)
    parser.add_argument("tasks", nargs="*", default=PAPER_TASKS)
    parser.add_argument("--precision", default="default")
    args = parser.parse_args()
    devices = DEVICES[args.kind]()
    print(f"{len(devices)} x {devices[0].device_kind}")
    print("task        program  MB a device  all-gathers  largest input")
    for task in args.tasks:
        for name, traced in programs(task, devices, args.precision, words=20_000):
            compiled = traced.lower().compile(OPTIONS.get(args.kind))
            used = compiled.memory_analysis()
            total = used.argument_size_in_bytes + used.temp_size_in_bytes
            total += used.output_size_in_bytes - used.alias_size_in_bytes
            gathers = compiled.as_text().count(" all-gather")
            shape = largest_input(name, traced)
            print(f"{task:11} {name:8} {total / 1e6:11.0f} {gathers:12}  {shape}", flush=True)


if __name__ == "__main__":
    main()
