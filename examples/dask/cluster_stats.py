"""The instruction mix of many inputs, worked out on a Dask cluster.

    python cluster_stats.py mix.parquet corpus/* [--scheduler tcp://host:8786]

Needs `isascope`, `polars` and `distributed`. Every worker must see the inputs under the same paths.
Without `--scheduler`, the cluster is this machine.
"""

import argparse
import sys

import polars as pl
from distributed import Client

import isascope


def merge(tables: list[isascope.Table]) -> pl.DataFrame:
    """One table, in which a repeated kernel has the `#2` that a single run would give it."""
    parts = (table.to_polars().with_columns(part=number) for number, table in enumerate(tables))
    rows = pl.concat(parts)
    first_id = pl.col("kernel").str.replace(r"#\d+$", "")
    repeat = pl.int_range(1, pl.len() + 1).over(first_id)
    new_id = pl.when(repeat > 1).then(pl.format("{}#{}", first_id, repeat)).otherwise(first_id)
    ids = rows.select("part", "kernel").unique(maintain_order=True).with_columns(id=new_id)
    rows = rows.join(ids, on=["part", "kernel"], maintain_order="left")
    return rows.with_columns(kernel="id").drop("part", "id")


def main() -> int:
    parser = argparse.ArgumentParser(description="The instruction mix, on a Dask cluster.")
    parser.add_argument("output")
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--scheduler")
    parser.add_argument("--inputs-per-task", type=int, default=64)
    arguments = parser.parse_args()
    inputs, size = arguments.inputs, arguments.inputs_per_task
    tasks = [inputs[start : start + size] for start in range(0, len(inputs), size)]

    local = {} if arguments.scheduler else {"dashboard_address": None, "host": "127.0.0.1"}
    with Client(arguments.scheduler, **local) as client:
        tables = client.gather(client.map(isascope.stats, tasks, jobs=1))
    merge(tables).write_parquet(arguments.output)
    errors = [error for table in tables for error in table.errors]
    for error in errors:
        print(error, file=sys.stderr)
    return 2 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
