"""The `export` command."""

from typing import Any

import click

import bitintent.export
from bitintent.flags import output_option, reads_data


@click.command()
@click.argument("model")
@output_option
@click.option("--to", required=True, type=click.Choice(["tflite", "lce"]), help="The format.")
@click.option("--data", metavar="DATA", help="Sentences to check the export on, besides generated ones.")
@click.option("--labels", metavar="FILE", help="For a Keras or Larq MODEL: its outputs' names, one a line.")
@click.option("--threshold", type=float, help="The least confidence that gets an intent.  [default: the model's]")
@reads_data("data")
def export(model: str, output: str, **options: Any) -> None:
    """Write a model for a device or an app."""
    from bitintent.display import size, table

    done = bitintent.export.export_model(model, output, **options)
    if done.layers:
        click.echo(table(("layer", "stored as"), done.layers.items(), names=2) + "\n")
    click.echo(f"{done.path}: {size(done.size_bytes)}, checked against {model} on {done.checked} inputs.")
