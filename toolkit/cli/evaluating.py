"""The commands that judge a model."""

import click

import bitintent
from bitintent.cli.answering import load_with_threshold
from bitintent.cli.flags import json_option, out_of_scope_option, reads_data


@click.command()
@click.argument("model")
@click.argument("data")
@out_of_scope_option
@click.option("--threshold", type=float, help="For the figures with rejection.  [default: the model's]")
@json_option
@reads_data("data", "out_of_scope")
def evaluate(model: str, data: str, out_of_scope: str | None, threshold: float | None, as_json: bool) -> None:
    """Score a model on labelled sentences."""
    from bitintent.cli import display, figures

    evaluation = bitintent.evaluate(load_with_threshold(model, threshold), data, out_of_scope=out_of_scope)
    click.echo(display.as_json(evaluation) if as_json else figures.evaluation(evaluation))
