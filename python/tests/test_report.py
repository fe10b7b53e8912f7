"""The report, saved and in a notebook."""

import subprocess

from places import ROOT, SAMPLES, command

import isascope


def test_the_page_is_the_commands(tmp_path):
    for name in ["filters.cubin", "saxpy.hipfb"]:
        isascope.open(SAMPLES / name).report().save(tmp_path / "page.html")
        assert (tmp_path / "page.html").read_bytes() == command("report", SAMPLES / name)
    assert [path.name for path in tmp_path.iterdir()] == ["page.html"]


def test_a_notebook_shows_a_page_that_works_with_chromium(tmp_path):
    build = isascope.open(SAMPLES / "spill.fatbin", arch="sm_90", kind="cubin")
    cells = build.report()._repr_html_() + build["tally"]._repr_html_()
    (tmp_path / "notebook.html").write_text(f"<!doctype html><meta charset=utf-8>{cells}", "utf-8")
    driver = ROOT / "crates/apps/page/web/test/notebook.js"
    subprocess.run(["node", driver, tmp_path / "notebook.html"], check=True, timeout=120)
