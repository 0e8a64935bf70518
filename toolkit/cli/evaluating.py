"""The commands that judge a model."""

from typing import TYPE_CHECKING, Any

import click

import bitintent
from bitintent.cli import training
from bitintent.cli.flags import json_option, out_of_scope_option, reads_data

if TYPE_CHECKING:
    from bitintent.evaluation.metrics import Evaluation


def share(text: str) -> float:
    """A share written as 0.02 or as 2%."""
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise click.BadParameter(f"write a rate like 0.02 or 2%, not {text!r}") from None


_mistakes = click.option("--mistakes", is_flag=True, help="List every mistake, not only the ten most confident.")
_max_wrong = click.option(
    "--max-wrong", type=share, metavar="RATE", help="Name the threshold that holds wrong actions to this, such as 2%."
)
_page = click.option("-o", "--output", metavar="PAGE", help="Write a report too, as one .html file.")
_TRAINING_OPTIONS = (
    "model teacher encoder max_size base tokenizer preset dim max_bytes threshold thresholds verifier seed".split()
)


@click.command()
@click.argument("model")
@click.argument("data")
@out_of_scope_option
@click.option("--threshold", type=float, help="The least confidence that gets an intent.  [default: the model's]")
@_max_wrong
@_mistakes
@_page
@json_option
@reads_data("data", "out_of_scope")
def evaluate(model: str, data: str, mistakes: bool, output: str | None, as_json: bool, **options: Any) -> None:
    """Score a model on labelled sentences, and list its mistakes.

    A sentence with an empty label should get no intent.
    """
    from bitintent.evaluation.report.page import check_page

    if output:
        check_page(output, model, data, *options.values())
    _report(bitintent.evaluate(model, data, **options), mistakes, output, as_json)


@click.command(params=[option for option in training.train.params if option.name in _TRAINING_OPTIONS])
@click.argument("data")
@click.option("--folds", type=int, default=5, help="Into how many parts the sentences are dealt.")
@out_of_scope_option
@_max_wrong
@_mistakes
@_page
@json_option
@reads_data("data", "out_of_scope")
def cross_validate(data: str, mistakes: bool, output: str | None, as_json: bool, **options: Any) -> None:
    """Score a model with no test set, and find what to mend in the data.

    It names the rows that may be mislabelled, the intents that overlap, and those that most need examples.
    """
    from bitintent.evaluation import cross_validation
    from bitintent.evaluation.report.page import check_page

    if output:
        check_page(output, data, *options.values())
    _report(cross_validation.cross_validate(data, progress=True, **options), mistakes, output, as_json)


def _report(result: "Evaluation", every_mistake: bool, output: str | None, as_json: bool) -> None:
    from bitintent.cli import display, figures
    from bitintent.evaluation.report.page import write_page

    if output:
        write_page(result, output)
    click.echo(display.as_json(result) if as_json else figures.evaluation(result, every_mistake))
