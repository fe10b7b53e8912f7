"""Opening inputs, and the typed results for one kernel."""

import pickle
import re
import shutil

import pytest
from places import BUILT, SAMPLES, command

import isascope


def test_instructions_are_those_of_cuobjdump():
    recorded = (BUILT / "calls.cubin.sass").read_text()
    expected = re.findall(r"/\*([0-9a-f]{4})\*/\s+(.*?)\s*;", recorded)
    ours = [i for kernel in isascope.open(BUILT / "calls.cubin") for i in kernel.instructions()]
    assert [(f"{each.offset:04x}", each.text.strip()) for each in ours] == expected
    assert all(len(each.bytes) == 32 and each.controls.stall < 16 for each in ours)


def test_a_kernel_has_its_resources_pressure_and_findings():
    [kernel] = isascope.open(SAMPLES / "filters.cubin")
    # Its launch bounds ask for 2 blocks of 1,024 threads on an SM with 65,536 registers.
    assert (kernel.name, kernel.arch, kernel.registers) == ("filters", "sm_90", 65536 // 2048)
    liveness = kernel.liveness()
    assert liveness.peak == max(row.live["R"] for row in liveness.instructions) <= 32
    assert sum(len(value.registers) for value in liveness.peaks["R"].values) == liveness.peak
    findings = {finding.kind: finding for finding in kernel.findings(minor=True)}
    assert kernel.spills and findings["spills"].severity == "high"
    # Line 7 multiplies by 0.1, which is a double.
    assert str(findings["double-precision"]).endswith("filters.cu:7")
    assert "DMUL" in findings["double-precision"].sites[0].text
    assert kernel.mix().opcodes["DMUL"] == 1
    assert pickle.loads(pickle.dumps(liveness)) == liveness


def test_occupancy_follows_the_launch():
    [kernel] = isascope.open(SAMPLES / "filters.cubin")
    # An SM of sm_90 has 228 KiB of shared memory.
    occupancy = kernel.occupancy(threads=128, dynamic_shared=100 << 10)
    assert (occupancy.blocks, occupancy.waves, occupancy.limiters) == (2, 8, ("shared_memory",))
    assert isascope.open(BUILT / "lines/wave.ptx")[0].occupancy() is None


@pytest.mark.parametrize("path", ["plain.fatbin", "amd/v5.hsaco", "amd/acc.gfx942.s"])
def test_each_kernel_has_the_commands_text(path):
    build = isascope.open(BUILT / path)
    expected = command("disasm", BUILT / path).decode()
    assert "".join(kernel.disassemble() for kernel in build) == build.disassemble() == expected
    assert all(k.liveness().peak > 0 and k.mix().instructions > 0 for k in build if k.entry)


def test_instructions_have_operands_and_columns():
    [kernel] = isascope.open(SAMPLES / "matmul.fatbin", arch="sm_90", kind="cubin")
    wide = kernel.instructions()[0x5C0 // 16]
    assert str(wide) == "IMAD.WIDE.U32 R12, R13, 0x4, R2"
    result, factor, four, addend = wide.operands
    assert (result.written, result.registers) == (True, ("R12", "R13"))
    assert (factor.read, factor.written, four.value, str(addend)) == (True, False, 4, "R2")
    general = next(column for column in kernel.columns() if column.name == "live_R")
    assert general.values == tuple(row.live["R"] for row in kernel.liveness().instructions)


def test_waits_and_control_flow_are_those_of_the_text():
    text = b""".amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
    again:
    global_load_dword v1, v0, s[0:1]
    v_add_f32 v2, v1, v1
    s_waitcnt vmcnt(0)
    s_cbranch_scc0 again
    s_endpgm
    """
    [kernel] = isascope.open(text, name="k.s")
    [missing], [wait] = kernel.waits().missing_waits, kernel.waits().waits
    assert (missing.line, missing.register, missing.producer.line) == (4, "v1", 3)
    assert (wait.counter, wait.loop_depth, wait.awaited[0].part) == ("vmcnt", 1, "results")
    flow = kernel.control_flow()
    assert [sorted(block.successors) for block in flow.blocks] == [[0, 1], []]
    assert (flow.loops[0].header, flow.loops[0].instructions) == (0, 4)
    with pytest.raises(isascope.Error, match="PTX has no waits"):
        isascope.open(BUILT / "lines/wave.ptx")[0].waits()


def test_sizes_add_up_to_the_file():
    path = SAMPLES / "filters.cubin"
    size = isascope.size(path, by="section", against=BUILT / "calls.cubin")
    assert sum(node.stored_bytes for node in size.tree) == path.stat().st_size
    growth = path.stat().st_size - (BUILT / "calls.cubin").stat().st_size
    assert (size.change.stored_change, size.kernels[0].id) == (growth, "filters@sm_90")
    with pytest.raises(ValueError, match="is not one of"):
        isascope.size(path, by="colour")


def test_bytes_open_like_a_path():
    content = (SAMPLES / "saxpy.hipfb").read_bytes()
    expected = [kernel.id for kernel in isascope.open(SAMPLES / "saxpy.hipfb")]
    for form in (bytes, bytearray, memoryview):
        build = isascope.open(form(content), name="-odd name")
        assert [kernel.id for kernel in build] == expected
        assert build[0].origin.startswith("-odd name > ") and "s_endpgm" in build[0].disassemble()


def test_kernels_are_chosen_by_filter_position_or_name():
    build = isascope.open(SAMPLES / "spill.fatbin", arch="sm_90", kind=["cubin"])
    assert sorted(kernel.name for kernel in build) == ["reverse", "tally"]
    assert build["rev"] is build["reverse@sm_90"] and build[-1] is build[1:][0]
    for key, complaint in [("sm_90", "matches 2 kernels"), ("gemm", "matches no kernels")]:
        with pytest.raises(KeyError, match=complaint):
            build[key]


def test_a_build_outlasts_its_file(tmp_path):
    path = shutil.copy(SAMPLES / "filters.cubin", tmp_path / "k.cubin")
    [kernel] = isascope.open(path)
    before = kernel.liveness()
    path.write_text("no longer code")
    assert kernel.liveness() == before


def test_a_triton_kernel_equals_the_one_in_its_cache(compiled):
    *kernels, cache = compiled
    for each, arch, opcode in zip(kernels, ["sm_90", "gfx942"], ["HGMMA", "v_mfma"], strict=True):
        [kernel], [cached] = isascope.open(each), isascope.open(cache, arch=arch)
        assert kernel.id == cached.id and kernel.instructions() == cached.instructions()
        assert (kernel.launch.warps, kernel.dynamic_shared_bytes) == (4, each.metadata.shared)
        assert opcode in kernel.disassemble() and 200 < kernel.liveness().peak <= kernel.registers
        spills = next(finding for finding in kernel.findings() if finding.kind == "spills")
        assert spills.source.file.endswith("triton_spills.py")


def test_bad_input_raises_and_prints_nothing(capfd):
    with pytest.raises(isascope.Error, match="k.cubin: truncated cubin") as caught:
        isascope.open((BUILT / "calls.cubin").read_bytes()[:2000], name="k.cubin")
    assert pickle.loads(pickle.dumps(caught.value)).faults[0].file == "k.cubin"
    with pytest.raises(isascope.Error, match="no kernel matches -k gemm"):
        isascope.open(BUILT / "calls.cubin", kernel="gemm")
    with pytest.raises(isascope.Error, match="LTO is not machine code"):
        isascope.open(BUILT / "lto.fatbin", kind="lto")[0].liveness()
    with pytest.raises(FileNotFoundError):
        isascope.open("missing.so")
    with pytest.raises(ValueError, match="such as sm_80"):
        isascope.open(BUILT / "calls.cubin", arch="hopper")
    with pytest.raises(TypeError, match="compiled Triton kernel"):
        isascope.open(3)
    assert capfd.readouterr() == ("", "")


def test_the_good_part_is_kept_on_request(tmp_path):
    shutil.copy(SAMPLES / "filters.cubin", tmp_path)
    (tmp_path / "cut.cubin").write_bytes((BUILT / "calls.cubin").read_bytes()[:2000])
    build = isascope.open(tmp_path, strict=False)
    assert [kernel.name for kernel in build] == ["filters"]
    assert [fault.file for fault in build.errors] == [str(tmp_path / "cut.cubin")]
    with pytest.raises(isascope.Error, match="cut.cubin"):
        isascope.check(build, max_registers=255)


def test_an_unknown_instruction_is_a_warning_at_the_callers_line():
    content = (SAMPLES / "filters.cubin").read_bytes()
    word = bytes.fromhex(isascope.open(content)[0].instructions()[3].bytes)
    [kernel] = isascope.open(content.replace(word, b"\xff" * 16), decoder="own")
    with pytest.warns(isascope.AnalysisWarning) as caught:
        assert kernel.liveness().uncertain.unknown_instructions == 1
    assert {warning.filename for warning in caught} == {__file__}


def test_the_stub_names_what_the_package_has():
    stub = isascope.__file__ + "i"
    with open(stub) as file:
        names = re.findall(r'"(\w+)"', file.read())
    assert sorted(names) == sorted(isascope.__all__)
    assert all(getattr(isascope, name) for name in names)


def test_accesses_have_costs_for_a_shape_and_arguments():
    build = isascope.open(SAMPLES / "transpose.cubin")
    worst = max(build["tiled"].memory(threads=(32, 8)).accesses, key=lambda it: it.cost)
    assert (worst.space, worst.ways, worst.lanes[:3]) == ("shared", 32, (0, 128, 256))
    naive = build["naive"]
    assert "uncoalesced" in [it.kind for it in naive.findings(threads=(32, 8))]
    assert not any(it.finding for it in naive.memory(threads=(32, 8), args={2: 1}).accesses)
    assert not isascope.check(naive, forbid_findings="uncoalesced", threads=(32, 8))
    with pytest.raises(isascope.Error, match="n=1 names no argument"):
        naive.memory(args={"n": 1})
    with pytest.raises(ValueError, match="threads"):
        naive.memory(threads=(32, 0))


def test_a_loop_or_a_range_is_chosen():
    # `nvdisasm -bbcfg` gives this kernel a block of four instructions at 0xa0 that repeats itself.
    kernel = isascope.open(BUILT / "branches.cubin", kernel="uniform_loop")[0]
    for loop in (2, "bb2", "0xa0"):
        assert kernel.mix(loop=loop).instructions == 4
    assert kernel.mix(range=(0xA0, 0xE0)) == kernel.mix(range="a0..e0") == kernel.mix(loop=2)
    assert kernel.mix(range=(None, 0x20)).instructions == 2
    text = kernel.disassemble(loop=2)
    assert "loop bb2 at 0x00a0" in text
    assert "EXIT" not in text
    assert isascope.stats(kernel, sequence=True, loop=2).to_arrow().num_rows == 4
    with pytest.raises(isascope.Error, match="there is no loop bb7"):
        kernel.disassemble(loop=7)
    with pytest.raises(ValueError, match="range"):
        kernel.mix(range="soon")


def test_cycles_and_minor_findings():
    kernel = isascope.open(SAMPLES / "transpose.cubin", kernel="tiled")[0]
    found = kernel.cycles(threads=(32, 8))
    # Four stores of a row, and four loads of a column that lies in one bank.
    assert (found.whole.bound, found.whole.cycles) == ("shared", 4 + 4 * 32)
    assert found.summary in " ".join(kernel.bounds(threads=(32, 8)).split())
    filters = isascope.open(SAMPLES / "filters.cubin")[0]
    assert [it.kind for it in filters.findings()] == ["spills"]
    assert "double-precision" in [it.kind for it in filters.findings(minor=True)]
