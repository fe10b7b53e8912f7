"""Data sets, read back by Polars, pandas and Arrow."""

import shutil
import subprocess
import sys

import polars as pl
import pytest
from places import BUILT, ROOT, SAMPLES, command
from polars.testing import assert_frame_equal

import isascope

BOTH = [SAMPLES / "spill.fatbin", SAMPLES / "saxpy.hipfb", BUILT / "lines/wave.ptx"]


@pytest.mark.parametrize(
    "arguments, table",
    [
        (["stats"], lambda: isascope.stats(BOTH)),
        (["stats", "--sum"], lambda: isascope.stats(BOTH, sum=True)),
        (["stats", "--sequence"], lambda: isascope.stats(BOTH, sequence=True)),
        (["ls"], lambda: isascope.resources(BOTH)),
    ],
)
def test_parquet_equals_the_csv(arguments, table, tmp_path):
    command(*arguments, *BOTH, "-o", tmp_path / "out.parquet")
    ours = pl.read_parquet(tmp_path / "out.parquet")
    # Polars infers the types by itself, where a column has any value.
    csv = pl.read_csv(command(*arguments, *BOTH, "--format=csv"), infer_schema_length=None)
    empty = {name: ours.schema[name] for name in csv.columns if csv[name].is_null().all()}
    assert_frame_equal(ours, csv.with_columns(pl.lit(None, t).alias(n) for n, t in empty.items()))
    assert_frame_equal(table().to_polars(), ours)
    assert "--sum" in arguments or {"sm_90", "gfx942"} <= set(ours["arch"])


def test_many_row_groups_read_back(tmp_path):
    paths = [BUILT / "long.fatbin"] * 17
    rows = isascope.stats(paths, sequence=True).to_polars()
    assert rows.height > 1 << 16
    csv = command("stats", "--sequence", "--format=csv", *paths)
    assert_frame_equal(rows, pl.read_csv(csv, schema=rows.schema))


def test_every_vendor_has_the_same_columns():
    for make in (isascope.stats, isascope.resources):
        assert len({make(path).to_arrow().schema for path in BOTH}) == 1
    frame = isascope.resources(BOTH).to_pandas()
    assert str(frame["sgprs"].dtype) == "Int64" and frame["sgprs"].isna().any()


def test_what_is_open_gives_the_rows_of_its_file():
    build = isascope.open(SAMPLES / "saxpy.hipfb")
    rows = isascope.stats(SAMPLES / "saxpy.hipfb").to_polars()
    assert_frame_equal(isascope.stats(build).to_polars(), rows)
    assert_frame_equal(isascope.stats(build[1]).to_polars(), rows.filter(kernel=build[1].id))
    with pytest.raises(ValueError, match="give them to `open`"):
        isascope.stats(build, arch="gfx942")


@pytest.fixture
def corpus(tmp_path):
    """Twelve files with repeated kernels, of which the fifth is cut short."""
    paths = [shutil.copy(BOTH[n % 3], tmp_path / f"{n:02}.bin") for n in range(12)]
    paths[4].write_bytes(paths[0].read_bytes()[:200])
    return paths


def test_a_bad_file_is_listed_and_progress_is_told(corpus):
    told = []
    table = isascope.stats(corpus, progress=lambda *counts: told.append(counts))
    assert [error.file for error in table.errors] == [str(corpus[4])]
    assert told[-1] == (12, table.to_polars()["kernel"].n_unique())
    nothing = isascope.stats([corpus[4], "missing"])
    assert len(nothing.errors) == 2 and nothing.to_polars().schema == table.to_polars().schema


def test_the_cluster_gives_the_result_of_one_machine(corpus, tmp_path):
    script, output = ROOT / "examples/dask/cluster_stats.py", tmp_path / "mix.parquet"
    arguments = [sys.executable, script, output, *corpus, "--inputs-per-task=5"]
    run = subprocess.run(arguments, capture_output=True, text=True, timeout=300)
    assert run.returncode == 2 and f"{corpus[4]}" in run.stderr, run.stderr
    assert_frame_equal(pl.read_parquet(output), isascope.stats(corpus).to_polars())
