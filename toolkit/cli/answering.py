"""The commands that ask a model about sentences."""

import sys
from collections.abc import Iterable
from itertools import chain

import click

import bitintent
from bitintent.cli.flags import json_option, reads_data


@click.command()
@click.argument("model")
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option("--threshold", type=float, help="The least confidence that gets an intent.  [default: the model's]")
@click.option("--data", metavar="DATA", help="Take the sentences from a data file, such as a log of traffic.")
@click.option("--to-label", metavar="SHEET", help="Write those most worth labelling, as .csv or .xlsx, instead.")
@click.option("--count", type=click.IntRange(1), help="How many to write with --to-label.  [default: 100]")
@json_option
@reads_data("data")
def predict(
    model: str,
    texts: tuple[str, ...],
    threshold: float | None,
    data: str | None,
    to_label: str | None,
    count: int | None,
    as_json: bool,
) -> None:
    """Give each sentence its intent and confidence.

    Without TEXT or --data, read a sentence a line from standard input.
    """
    from bitintent.cli.streaming import answer_lines

    if texts and data:
        raise click.UsageError("give TEXT or --data, not both")
    if count and not to_label:
        raise click.UsageError("--count is for --to-label")
    predictor = load_with_threshold(model, threshold)
    if to_label:
        _write_sheet(predictor, texts, data, to_label, count, as_json)
        return
    for lines in _batches(texts, data):
        sys.stdout.write(answer_lines(predictor, lines, as_json))
        sys.stdout.flush()


def load_with_threshold(model: str, threshold: float | None) -> "bitintent.Predictor":
    predictor = bitintent.load(model)
    if threshold is not None:
        predictor.threshold = threshold
    return predictor


def _batches(texts: Iterable[str], data: str | None) -> Iterable[list[bytes]]:
    """The sentences as UTF-8, from the data file, the arguments, or else standard input."""
    from bitintent.cli.streaming import read_lines

    if data is not None:
        from bitintent.data.examples import read_sentences

        return [[text.encode(errors="replace") for text in read_sentences(data)]]
    given = [text.encode(errors="surrogateescape") for text in texts]
    return [given] if given else read_lines(sys.stdin.buffer)


def _write_sheet(
    model: "bitintent.Predictor", texts: Iterable[str], data: str | None, path: str, count: int | None, as_json: bool
) -> None:
    from bitintent.cli import display
    from bitintent.evaluation import labelling

    labelling.check_sheet(path)  # before a long stream is read
    traffic = data or (line.decode("utf-8-sig", "replace") for line in chain.from_iterable(_batches(texts, None)))
    written = labelling.write_sheet(model, traffic, path, count=count or labelling.COUNT)
    advice = "Fill in its label column, with (none) where no intent is right, and give it to teach."
    click.echo(display.as_json(written) if as_json else f"{path}: {len(written)} to label. {advice}")
