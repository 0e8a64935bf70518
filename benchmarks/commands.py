"""The benchmarks' commands."""

import click

import bitintent.benchmarks
from bitintent.commands import json_option


@click.command()
@click.argument("data")
@click.option("--test", required=True, metavar="DATA", help="The sentences to measure on.")
@json_option
def compare(data: str, test: str, as_json: bool) -> None:
    """Train our models and the peers on DATA, and measure all alike."""
    from bitintent import display
    from bitintent.devices.measurement import as_table

    measurements = bitintent.benchmarks.compare(data, test, progress=True)
    click.echo(display.as_json(measurements) if as_json else as_table(measurements))
