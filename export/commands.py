"""The `export` command."""

from typing import Any

import click

import bitintent.export
from bitintent.commands import output_option


@click.command()
@click.argument("model")
@output_option
@click.option("--to", required=True, type=click.Choice(["tflite"]), help="The format.")
@click.option("--data", metavar="DATA", help="Sentences to check the export on, besides generated ones.")
def export(model: str, output: str, **options: Any) -> None:
    """Write a model for a device or an app."""
    from bitintent.display import size

    done = bitintent.export.export_model(model, output, **options)
    click.echo(f"{done.path}: {size(done.size_bytes)}. It agrees with {model} on {done.checked} sentences.")
