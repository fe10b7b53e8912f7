"""The stand-ins for Triton's functions, on what the original printed."""

import shutil

import pytest
from places import BUILT, FIXTURES

import isascope
from isascope.disasm import extract, get_sass

CASES = sorted((FIXTURES / "compat/triton-disasm").iterdir())


def test_all_cases_are_there():
    assert len(CASES) == 9


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_text_is_the_originals(case):
    _, file, *name = (case / "cmd").read_text().split()
    path, fun = case / file, name[0] if name else None
    if int((case / "rc").read_text()):
        with pytest.raises(isascope.Error, match=file):
            extract(path, fun)
    else:
        expected = (case / "stdout").read_text()
        assert extract(file_path=str(path), fun=fun) == expected
        assert get_sass(cubin_asm=path.read_bytes(), fun=fun) == expected


def test_no_function_gives_none():
    assert get_sass((BUILT / "calls.cubin").read_bytes(), "absent") is None
    assert extract(BUILT / "calls.cubin", "absent") is None


def test_results_are_memoised_but_never_stale(tmp_path):
    path = shutil.copy(BUILT / "calls.cubin", tmp_path / "k.cubin")
    assert get_sass(path.read_bytes()) is get_sass(path.read_bytes())
    assert extract(path, None) is extract(path, None)
    shutil.copy(BUILT / "branches.cubin", path)
    assert extract(path, None).startswith("Function:search\n")
