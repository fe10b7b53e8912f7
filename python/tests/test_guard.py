"""`diff` and `check`."""

import pytest
from places import BUILT, SAMPLES

import isascope

PTX = b""".version 8.0
.target sm_90
.address_size 64
.visible .entry step(.param .u64 p) {
  .reg .b32 %r<3>; .reg .b64 %rd<2>;
  ld.param.u64 %rd1, [p]; ld.global.u32 %r1, [%rd1];
  add.s32 %r2, %r1, 1;
  st.global.u32 [%rd1], %r2; ret;
}
"""


def test_a_diff_names_the_instruction_that_changed():
    assert not isascope.diff(PTX, PTX).changed
    result = isascope.diff(PTX, PTX.replace(b"add.s32", b"sub.s32"))
    [kernel] = result.changed
    assert kernel.opcodes == {"add": -1, "sub": 1}
    assert any(edit.new and edit.new.text.startswith("sub.s32") for edit in kernel.hunks[0])
    assert "sub.s32" in str(result) and "sub.s32" in result.text("unified")
    assert result.report().html.startswith("<!doctype html>")


def test_two_kernels_are_compared_whatever_their_names():
    build = isascope.open(SAMPLES / "spill.fatbin", arch="sm_90", kind="cubin")
    [pair] = isascope.diff(build["tally"], build["reverse"]).kernels
    assert (pair.old.id, pair.new.id) == ("tally@sm_90", "reverse@sm_90")
    assert (pair.old.spills, pair.new.spills) == (False, True)


def test_a_check_is_true_only_if_all_holds():
    build = isascope.open(SAMPLES / "filters.cubin")
    assert isascope.check(build, max_registers=32, require="FFMA", runs_on=["sm_90"])
    result = isascope.check(build[0], max_registers=31, forbid=["DMUL"])
    assert not result and result.verdict == "failed"
    assert len(result.kernels[0].problems) == 2 and "filters@sm_90: " in repr(result)
    assert not isascope.check(build, max_stack=0)
    assert isascope.check(build, runs_on="sm_80").runs_on[0].kernels[0].runs == "none"
    with pytest.raises(isascope.Error, match="say what to check"):
        isascope.check(build)


def test_a_baseline_is_saved_and_held_to(tmp_path):
    path = tmp_path / "kernels.json"
    assert isascope.check(BUILT / "calls.cubin", save_baseline=path)
    assert isascope.check(BUILT / "calls.cubin", baseline=path)
    assert isascope.check(SAMPLES / "filters.cubin", baseline=path).verdict == "unsure"
