"""The benchmarks' commands."""

from typing import Any

import click

import bitintent.benchmarks
from bitintent.flags import json_option, reads_data


@click.command()
@click.argument("data")
@click.option("--test", required=True, metavar="DATA", help="The sentences to measure on.")
@json_option
@reads_data("data", "test")
def compare(data: str, test: str, as_json: bool) -> None:
    """Train our models and the peers on DATA, and measure all alike."""
    from bitintent import display
    from bitintent.devices.measurement import as_table

    measurements = bitintent.benchmarks.compare(data, test, progress=True)
    click.echo(display.as_json(measurements) if as_json else as_table(measurements))


@click.command()
@click.argument("name")
@click.option("-o", "--output", default=".", metavar="FOLDER", help="Where to make a folder of that name.")
def download(name: str, output: str) -> None:
    """Fetch a public data set as CSV files.

    NAME is banking77, clinc150, hwu64, chatbot, askubuntu, webapps or 20newsgroups.
    """
    from bitintent.benchmarks.datasets import DATASETS

    click.echo("\n".join(map(str, bitintent.benchmarks.download(name, output))))
    click.echo(f"{name} is by {DATASETS[name].credit}.", err=True)


@click.command()
@click.argument("table")
@click.option("--data", metavar="FOLDER", help="Read the data sets from here, as `download` writes them.")
@click.option("--dim", type=click.IntRange(1), help="The HD vectors' size.")
@click.option("--runs", type=click.IntRange(1), help="How many seeds to average.")
@click.option("--only", multiple=True, metavar="NAME", help="Run just this row or column. May be repeated.")
@click.option("--results", default="bitintent-results", metavar="FOLDER", help="Keeps results, to resume from.")
@click.option("--jobs", type=int, default=-1, help="Experiments at once, or -1 for one a core.")
@click.option("--dask", metavar="ADDRESS", help="Run on the Dask cluster whose scheduler is here.")
@json_option
def reproduce(table: str, as_json: bool, **options: Any) -> None:
    """Rerun one of our tables, or a paper's with its figures beside ours.

    TABLE is accuracy, rejection, sizes or teaching, for the hd model; or 9, 10, 11, 12, lenet or encoding.
    """
    from bitintent import display

    made = bitintent.benchmarks.reproduce(table, progress=True, **options)
    click.echo(display.as_json(made) if as_json else f"{made.title}\n\n{display.table(made.headers, made.rows)}")
