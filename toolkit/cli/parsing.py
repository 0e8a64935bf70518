"""The commands for slots and their values."""

import json
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from bitintent.cli.answering import load_with_threshold
from bitintent.cli.flags import json_option, output_option
from bitintent.core.commands import Command
from bitintent.core.errors import BitintentError
from bitintent.core.files import check_output

if TYPE_CHECKING:
    from bitintent.models.model import Model


@click.command()
@click.argument("model")
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option("--threshold", type=float, help="The least confidence that gets an intent.  [default: the model's]")
@json_option
def parse(model: str, texts: tuple[str, ...], threshold: float | None, as_json: bool) -> None:
    """Find each sentence's commands and their slots.

    Without TEXT, read a sentence a line from standard input.
    """
    from bitintent.cli.streaming import NO_INTENT, read_lines

    parser = load_with_threshold(model, threshold)
    given = [text.encode(errors="surrogateescape") for text in texts]
    for lines in [given] if given else read_lines(sys.stdin.buffer):
        for line in lines:
            text = line.decode("utf-8-sig", "replace")
            commands = parser.parse(text)
            if as_json:
                sys.stdout.write(json.dumps({"text": text, "commands": list(map(asdict, commands))}) + "\n")
            else:
                sys.stdout.write(("; ".join(map(_show, commands)) or NO_INTENT) + "\n")
        sys.stdout.flush()


def _show(command: Command) -> str:
    """Such as `dim_lights(room="hall", level=40) 0.998`."""
    slots = ", ".join(f"{slot.name}={json.dumps(slot.value, ensure_ascii=False)}" for slot in command.slots)
    return f"{command.intent}({slots}) {command.confidence:.3f}"


@click.command()
@click.argument("model")
@click.argument("slot")
@click.argument("values", nargs=-1, required=True, metavar="VALUE...")
@output_option
def add_values(model: str, slot: str, values: tuple[str, ...], output: str) -> None:
    """Add values to a model's slot, without training.

    Write a synonym as WORDS=VALUE, such as "front room=lounge".
    """
    from bitintent.cli import descriptions

    check_output(output)
    pairs = (value.partition("=") for value in values)
    changed = _load_model(model).add_values(slot, {said: value or said for said, _, value in pairs})
    changed.save(output)
    click.echo(descriptions.summary(output, changed.describe()))


def _load_model(path: str) -> "Model":
    from bitintent.models.model import Model

    model = load_with_threshold(path, None)
    if not isinstance(model, Model):
        raise BitintentError(f"{path} is an export: give the .bit model that it came from")
    return model


@click.command()
@click.argument("corpora", nargs=-1, required=True, metavar="CORPUS...")
@output_option
@click.option("--teacher", metavar="NAME", help="A BERT-like sentence encoder.  [default: MiniLM-L6]")
@click.option("--sentences", type=click.IntRange(1), default=150_000, help="How many to draw from the corpora.")
@click.option("--words", type=click.IntRange(100), default=24_000, help="How many get a row of their own.")
@click.option("--epochs", type=click.IntRange(1), default=12)
def build_context(corpora: tuple[str, ...], output: str, **options: Any) -> None:
    """Distil the slot tagger's context network from unlabelled text."""
    from bitintent.training.tagger import distilling

    chosen = {name: value for name, value in options.items() if value is not None}
    cosine = distilling.build_context(corpora, output, progress=True, **chosen)
    click.echo(f"{output}: a mean cosine of {cosine:.3f} with the teacher")
