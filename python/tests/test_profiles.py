"""Profiles, whose numbers are made up."""

import pytest
from places import BUILT, SAMPLES, command

import isascope

WAVE = BUILT / "lines/wave.cubin"


def source_page(waiting):
    """That of `wave`, whose FMUL at 0x60 waits for the LDG at 0x50."""
    rows = ['"Kernel Name","wave"', '"Address","Source","Instructions Executed","stall_long_sb"']
    for each in isascope.open(WAVE)[0].instructions():
        address, samples = 0x7F0000000000 + each.offset, waiting * (each.offset == 0x60)
        rows.append(f'"{address:#x}","{each.text}","{int(each.offset <= 0xA0)}","{samples}"')
    return "\n".join(rows).encode()


def test_a_profile_is_joined_to_its_kernel(tmp_path):
    table = tmp_path / "source.csv"
    table.write_bytes(source_page(300))
    [kernel] = isascope.open(WAVE, profile=table)
    profile = kernel.profile()
    [cause] = profile.causes
    assert (cause.kind, cause.samples, cause.cause.offset) == ("global-memory", 300, 0x50)
    assert "the global load at wave.cu:3" in str(cause)
    assert profile.instructions[6].waits_for == {0x50: 300}
    assert kernel.profiles() == (profile,)
    assert [each.basis for each in kernel.columns() if each.name == "caused"] == ["estimated"]
    assert kernel.stalls() == command("profile", WAVE, table).decode()


def test_diff_has_the_time_of_two_profiles():
    old, new = (isascope.open(WAVE, profile=source_page(waiting)) for waiting in (300, 100))
    [moved] = isascope.diff(old, new).kernels[0].time.causes
    assert (moved.kind, moved.old, moved.new) == ("global-memory", 300, 100)


def test_code_alone_has_none_and_other_code_is_refused():
    assert isascope.open(WAVE)[0].profile() is None
    with pytest.raises(isascope.Error, match="other code"):
        isascope.open(SAMPLES / "filters.cubin", profile=source_page(1))
