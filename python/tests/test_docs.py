"""The Python in the README and the manual runs."""

import re

import pytest
from places import ROOT, SAMPLES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLES = {
    str(page.relative_to(ROOT)): "".join(blocks)
    for page in PAGES
    if (blocks := re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
}


def test_the_examples_are_found():
    assert {"docs/guide/scripts.md", "docs/reference/python.md"} <= set(EXAMPLES)


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_run(page, compiled, tmp_path, monkeypatch):
    (tmp_path / "samples").symlink_to(SAMPLES)
    monkeypatch.chdir(tmp_path)
    exec(EXAMPLES[page], {"compiled": compiled[0]})
