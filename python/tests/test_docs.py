"""The Python in the README and the docs runs."""

import re

import pytest
from places import ROOT, SAMPLES


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/data-sets.md"])
def test_the_examples_run(page, compiled, tmp_path, monkeypatch):
    (tmp_path / "samples").symlink_to(SAMPLES)
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    exec("".join(blocks), {"compiled": compiled[0]})
