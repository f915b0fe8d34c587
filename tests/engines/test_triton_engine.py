import pytest

from hdrcli.engines import choose_engine

from .reference import assert_agree, assert_in_bounds, cases, hostile_cases, needs_cuda
from .run_cases import results_of
from .test_torch_engine import on_device

triton = pytest.importorskip("triton")


def test_agrees_with_the_ops_in_the_interpreter(check_in_subprocess):
    def a_few(cases):  # it takes a tenth of a second for each block of a row
        return [case for case in cases if len(case[1]) <= 2][::3]

    assert check_in_subprocess(select=a_few, TRITON_INTERPRET="1", HDRCLI_ENGINE="triton") == ["triton"]


@pytest.mark.parametrize(
    ("source", "target"),
    [(("u8", 255), ("u8", 255)), (("u16", 65535), ("fp32", 1)), (("fp32", 1), ("u16", 65535))],
)
def test_compiles_for_an_h100(source, target, tmp_path, monkeypatch):
    from triton.backends.compiler import GPUTarget

    from hdrcli.engines.triton_engine import BLOCK, edit_pixels

    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    constants = {"CURVES": 3, "SOURCE_WHITE": source[1], "TARGET_WHITE": target[1], "BLOCK": BLOCK}
    signature = {
        **dict.fromkeys(edit_pixels.arg_names, "i32"),
        "source": f"*{source[0]}",
        "target": f"*{target[0]}",
        "grid": "*fp32",
        "curves": "*fp32",
        **dict.fromkeys(["depth_bias", "low", "high"], "fp32"),
        **dict.fromkeys(constants, "constexpr"),
    }
    kernel = triton.compile(
        triton.compiler.ASTSource(edit_pixels, signature, constants),
        GPUTarget("cuda", 90, 32),
        {"enable_fp_fusion": True},
    )
    assert ".target sm_90" in kernel.asm["ptx"]
    assert kernel.asm["cubin"].startswith(b"\x7fELF")


@needs_cuda
def test_agrees_with_the_ops_on_a_gpu():
    engine = choose_engine("cuda")
    assert engine.name == "triton", engine.warning
    assert_agree(results_of(on_device(engine), cases()), cases())
    assert_in_bounds(results_of(on_device(engine), hostile_cases()))
