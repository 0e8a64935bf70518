"""The commands that make a model, and `inspect`. They import the library when run, so that `--help` is quick."""

from typing import Any

import click

import bitintent
from bitintent.cli.flags import json_option, out_of_scope_option, output_option, reads_data
from bitintent.core.files import check_output
from bitintent.core.sizes import show_size
from bitintent.training.options import MODELS, TEACHER, THRESHOLD, TOKENIZERS

_base = click.option("--base", metavar="FILE", help="A table from build-base.  [default: the package's]")
_max_size = click.option("--max-size", metavar="SIZE", help="Of an hd model's file, such as 128KB.  [default: 1MB]")
_dim = click.option("--dim", type=int, help="Bits in a token's code.  [default: 128 or 256 for hd, else 4096]")
_max_bytes = click.option("--max-bytes", type=int, help="How much of a sentence is read.  [default: fits the data]")


def _parse_thresholds(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, float] | None:
    try:
        return {intent: float(value) for intent, value in (each.rsplit("=", 1) for each in given)} or None
    except ValueError as error:
        raise click.BadParameter("write an intent, = and a number, such as unlock_door=0.9") from error


@click.command()
@click.argument("data")
@output_option
@click.option("--model", type=click.Choice(MODELS), default="hd", help="The kind of network.")
@click.option("--teacher", metavar="NAME", help="A sentence encoder or a text classifier to learn from as well.")
@click.option("--unlabelled", metavar="DATA", help="Your own traffic, for a --teacher that is a classifier to label.")
@click.option("--encoder", default=TEACHER, metavar="NAME", help="For --model encoder: its name, folder or file.")
@out_of_scope_option
@_max_size
@_base
@click.option("--tokenizer", type=click.Choice(TOKENIZERS), default="semhash", help="For the LeNets and the MLP.")
@click.option("--preset", type=click.Choice(["paper"]), help="Their shape and settings as Jain et al. have them.")
@_dim
@_max_bytes
@click.option("--threshold", type=float, default=THRESHOLD, help="The least confidence that gets an intent.")
@click.option(
    "--intent-threshold",
    "thresholds",
    multiple=True,
    metavar="INTENT=VALUE",
    callback=_parse_thresholds,
    help="A threshold for one intent, such as a risky one.",
)
@click.option("--verifier/--no-verifier", default=True, help="Whether to refuse near misses, such as negations.")
@click.option("--seed", type=int, default=0, help="The same data and seed give the same model.")
@reads_data("data", "out_of_scope", "unlabelled")
def train(data: str, output: str, **options: Any) -> None:
    """Train a model on labelled sentences."""
    check_output(
        output, data, *(options[name] for name in ("out_of_scope", "unlabelled", "base", "encoder", "teacher"))
    )
    _save(bitintent.train(data, progress=True, **options), output)


@click.command()
@click.argument("data")
@output_option
@click.option("--from", "start", metavar="MODEL", help="The model to add to.  [default: the base table]")
@_max_size
@_base
@_dim
@_max_bytes
@reads_data("data")
def teach(data: str, output: str, start: str | None, **options: Any) -> None:
    """Add intents or examples to a model, or correct it."""
    check_output(output, data, options["base"])
    _save(bitintent.teach(data, start, **{name: value for name, value in options.items() if value is not None}), output)


@click.command()
@click.argument("model")
@click.argument("intents", nargs=-1, required=True, metavar="INTENT...")
@output_option
def forget(model: str, intents: tuple[str, ...], output: str) -> None:
    """Remove intents from a model."""
    check_output(output)
    _save(bitintent.load(model).forget(*intents), output)


def _save(model: Any, output: str) -> None:
    from bitintent.cli import descriptions

    model.save(output)
    click.echo(descriptions.summary(output, model.describe()))


@click.command()
@click.argument("corpora", nargs=-1, required=True, metavar="CORPUS...")
@output_option
@click.option("--teacher", default=TEACHER, metavar="NAME", help="A sentence encoder.")
@click.option("--exclude", multiple=True, metavar="DATA", help="Sentences to leave out, such as a test set's.")
@click.option("--sentences", type=click.IntRange(1), default=300_000, help="How many to draw from the corpora.")
@click.option("--features", type=click.IntRange(1000), default=64_000, help="How many to keep.")
def build_base(corpora: tuple[str, ...], output: str, **options: Any) -> None:
    """Distil a base table from a teacher and unlabelled text."""
    click.echo(f"{output}: {show_size(bitintent.build_base(corpora, output, progress=True, **options))}")


@click.command()
@click.argument("teacher")
@click.argument("more", nargs=-1, metavar="")
@click.option(
    "--corpus", required=True, multiple=True, metavar="FILE...", help="Text to learn from, a sentence a line."
)
@output_option
@click.option("--student", type=click.Choice(["transformer", "average"]), default="transformer", help="Its kind.")
@click.option("--layers", type=click.IntRange(1), default=2, help="Of a transformer student.")
@click.option("--vocabulary", type=click.IntRange(100), default=12_000, help="How many tokens to keep.")
@click.option("--sentences", type=click.IntRange(1), help="How many to draw from the corpus.  [default: all]")
@click.option("--epochs", type=click.IntRange(1), default=3)
def distill(teacher: str, corpus: tuple[str, ...], more: tuple[str, ...], output: str, **options: Any) -> None:
    """Turn a sentence encoder into a small one in ONNX.

    If it is interrupted, the same command goes on from where it was.
    """
    done = bitintent.distill(teacher, [*corpus, *more], output, progress=True, **options)
    click.echo(
        f"{output}: {show_size(done.size_bytes)}. On held-back sentences its mean cosine to the teacher is "
        f"{done.cosine:.3f}, and {done.neighbours:.0%} have the same nearest neighbour."
    )


@click.command()
@click.argument("model")
@json_option
def inspect(model: str, as_json: bool) -> None:
    """Describe a model."""
    from bitintent.cli import descriptions, display

    facts = bitintent.load(model).describe()
    click.echo(display.as_json(facts) if as_json else descriptions.description(model, facts))
