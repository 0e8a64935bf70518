"""The commands that ask a model about sentences."""

import sys
from collections.abc import Callable, Iterable
from itertools import chain

import click

import bitintent
from bitintent.cli.flags import json_option, reads_data


@click.command()
@click.argument("model")
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option("--threshold", type=float, help="The least confidence that gets an intent.  [default: the model's]")
@click.option("--top", type=click.IntRange(1), metavar="N", help="After the answer, list the N best intents.")
@click.option("--among", multiple=True, metavar="INTENT", help="Choose only among these. May be repeated.")
@click.option("--explain", is_flag=True, help="Show what each word did, the runners-up, and why it was refused.")
@click.option("--data", metavar="DATA", help="Take the sentences from a data file, such as a log of traffic.")
@click.option("--to-label", metavar="SHEET", help="Write those most worth labelling, as .csv or .xlsx, instead.")
@click.option("--count", type=click.IntRange(1), help="How many to write with --to-label.  [default: 100]")
@json_option
@reads_data("data")
def predict(
    model: str,
    texts: tuple[str, ...],
    threshold: float | None,
    top: int | None,
    among: tuple[str, ...],
    explain: bool,
    data: str | None,
    to_label: str | None,
    count: int | None,
    as_json: bool,
) -> None:
    """Give each sentence its intent and confidence.

    Without TEXT or --data, read a sentence a line from standard input.
    """
    if texts and data:
        raise click.UsageError("give TEXT or --data, not both")
    if count and not to_label:
        raise click.UsageError("--count is for --to-label")
    if [bool(top or among), explain, bool(to_label)].count(True) > 1:
        raise click.UsageError("--explain and --to-label each go alone: not together, nor with --top or --among")
    predictor = load_with_threshold(model, threshold)
    if to_label:
        _write_sheet(predictor, texts, data, to_label, count, as_json)
        return
    answer = _answerer(predictor, top, among, explain, as_json)
    for lines in _batches(texts, data):
        sys.stdout.write(answer(lines))
        sys.stdout.flush()


def load_with_threshold(model: str, threshold: float | None) -> "bitintent.Predictor":
    predictor = bitintent.load(model)
    if threshold is not None:
        predictor.threshold = threshold
    return predictor


def _answerer(
    model: "bitintent.Predictor", top: int | None, among: tuple[str, ...], explain: bool, as_json: bool
) -> Callable[[list[bytes]], str]:
    """The function that gives what to print for a batch of sentences."""
    from bitintent.cli import explaining, streaming
    from bitintent.core.predictor import check_known

    check_known(among, model.intents)  # at once, even if no sentence has arrived
    if explain:
        return lambda lines: "".join(explaining.explained(model, _decoded(line), as_json) for line in lines)
    if top or among:
        return lambda lines: "".join(
            explaining.ranked_line(model, _decoded(line), top, among or None, as_json) for line in lines
        )
    return lambda lines: streaming.answer_lines(model, lines, as_json)


def _decoded(line: bytes) -> str:
    return line.decode("utf-8-sig", "replace")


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
    traffic = data or map(_decoded, chain.from_iterable(_batches(texts, None)))
    written = labelling.write_sheet(model, traffic, path, count=count or labelling.COUNT)
    advice = "Fill in its label column, with (none) where no intent is right, and give it to teach."
    click.echo(display.as_json(written) if as_json else f"{path}: {len(written)} to label. {advice}")
