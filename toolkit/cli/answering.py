"""The commands that ask a model about sentences."""

import sys

import click

import bitintent
from bitintent.cli.flags import json_option


@click.command()
@click.argument("model")
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option("--threshold", type=float, help="The least confidence that gets an intent.  [default: the model's]")
@json_option
def predict(model: str, texts: tuple[str, ...], threshold: float | None, as_json: bool) -> None:
    """Give each sentence its intent and confidence.

    Without TEXT, read a sentence a line from standard input.
    """
    from bitintent.cli.streaming import answer_lines, read_lines

    predictor = load_with_threshold(model, threshold)
    given = [text.encode(errors="surrogateescape") for text in texts]
    for lines in [given] if given else read_lines(sys.stdin.buffer):
        sys.stdout.write(answer_lines(predictor, lines, as_json))
        sys.stdout.flush()


def load_with_threshold(model: str, threshold: float | None) -> "bitintent.Predictor":
    predictor = bitintent.load(model)
    if threshold is not None:
        predictor.threshold = threshold
    return predictor
