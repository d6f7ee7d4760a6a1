"""What can be checked of TPUs and GPUs without one."""

import re

import jax
import pytest

from tests.launch.faults.kernels import count_kernels
from tests.launch.faults.programs import programs
from tests.launch.faults.tasks import PAPER_TASKS


@pytest.mark.parametrize("task", PAPER_TASKS)
@pytest.mark.long
def test_paper_presets_lower_for_tpu_and_cuda_with_only_products_in_bfloat16(task):
    traced = dict(programs(task, jax.devices()[:1], "bfloat16"))
    step, search = (
        traced[name].lower(lowering_platforms=("tpu", "cuda")).as_text()
        for name in ("step", "search")
    )
    products = re.findall(r"stablehlo\.(?:dot_general|convolution).*", step)
    assert products
    assert all(re.search(r"bf16>, .*bf16>\) -> .*f32>$", product) for product in products)
    assert not re.search(r"stablehlo\.(add|subtract|exponential|log)\b.*bf16>", step)
    assert "dot_general" in search
    assert "callback" not in step + search


def test_kernels_are_counted_at_each_round_of_a_loop():
    text = """
%fused (p: f32[]) -> f32[] {
  ROOT %a = f32[] add(%p, %p)
}
%inner (p: (s32[], f32[])) -> (s32[], f32[]) {
  %p = (s32[], f32[]) parameter(0)
  %x = f32[] get-tuple-element(%p), index=1
  %f = f32[] fusion(%x), kind=kLoop, calls=%fused
  %d = (f32[], s8[4]{0}) custom-call(%f), custom_call_target="__cublas$gemm"
  ROOT %t = (s32[], f32[]) tuple(%x, %f)
}
%outer (p: (s32[], f32[])) -> (s32[], f32[]) {
  %c = f32[] copy(%x)
  ROOT %w = (s32[], f32[]) while(%p), condition=%test, body=%inner
}
ENTRY %main (p: f32[]) -> f32[] {
  %b = f32[1]{0} bitcast(%p)
  %w = (s32[]) while(%t), body=%outer, backend_config={"known_trip_count":{"n":"10"}}
  %y = f32[] conditional(%b, %p, %p), true_computation=%fused, false_computation=%outer
  ROOT %e = f32[] conditional(%i, %p, %p), branch_computations={%fused, %inner}
}
"""
    assert count_kernels(text, unknown_rounds=3) == 10 * (1 + 3 * 2) + (1 + 3 * 2) + 2
