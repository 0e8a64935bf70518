"""The `bench` command."""

import click

import bitintent.devices
from bitintent.flags import json_option, reads_data


@click.command()
@click.argument("artifacts", nargs=-1, required=True, metavar="ARTIFACT...")
@click.option("--data", metavar="DATA", help="Labelled sentences, for F1 and to time.")
@json_option
@reads_data("data")
def bench(artifacts: tuple[str, ...], data: str | None, as_json: bool) -> None:
    """Measure models' F1, latency, start, memory and size."""
    from bitintent import display
    from bitintent.devices.measurement import as_table

    measurements = bitintent.devices.bench(artifacts, data)
    click.echo(display.as_json(measurements) if as_json else as_table(measurements))
