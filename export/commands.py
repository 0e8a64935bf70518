"""The `export` command."""

from typing import Any

import click

import bitintent.export
from bitintent.cli.flags import reads_data
from bitintent.core.sizes import show_size
from bitintent.export.formats import FORMATS
from bitintent.export.native.targets import TARGET_NAMES


@click.command()
@click.argument("model")
@click.option("-o", "--output", required=True, metavar="PATH", help="The file to write. For native code, or a folder.")
@click.option("--to", required=True, type=click.Choice(list(FORMATS)), help="The format.")
@click.option("--target", type=click.Choice(TARGET_NAMES), help="What native code is to run on.")
@click.option(
    "--wrapper",
    multiple=True,
    type=click.Choice(FORMATS["native"].wrappers),
    help="Also write a file that calls it. May be repeated.",
)
@click.option("--name", help="Begins the names in a library or a wrapper.  [default: MODEL's]")
@click.option("--package", metavar="NAME", help="The package of a Kotlin wrapper.  [default: bitintent]")
@click.option(
    "--data",
    metavar="DATA",
    help="Sentences to check the export on, besides generated ones. For a Keras MODEL: its inputs, as an .npz file.",
)
@click.option("--threshold", type=float, help="The least confidence that gets an intent.  [default: the model's]")
@click.option("--labels", metavar="FILE", help="For a Keras or Larq MODEL: its outputs' names, one a line.")
@click.option("--slots/--no-slots", default=True, help="Without its slots it is smaller, and a .tflite is far faster.")
@reads_data("data")
def export(model: str, output: str, **options: Any) -> None:
    """Write a model for a device or an app."""
    from bitintent.cli.display import table

    done = bitintent.export.export_model(model, output, **options)
    if done.layers:
        click.echo(table(("layer", "stored as"), done.layers.items(), names=2) + "\n")
    for path, size in done.files.items():
        click.echo(f"{path}: {show_size(size)}")
    how = "Its code, compiled for this CPU, was" if options["to"] == "native" else "It was"
    click.echo(f"{how} checked against {model} on {done.checked} inputs.")
