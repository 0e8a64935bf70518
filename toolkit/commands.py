"""The toolkit's commands. They import the library when run, so that `--help` is quick."""

import sys
from typing import Any

import click

import bitintent
from bitintent.files import check_output
from bitintent.options import MODELS, TOKENIZERS

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
output_option = click.option("-o", "--output", required=True, metavar="PATH", help="The file to write.")


@click.command()
@click.argument("data")
@output_option
@click.option("--model", type=click.Choice(MODELS), default="hd", help="The kind of network.")
@click.option("--tokenizer", type=click.Choice(TOKENIZERS), default="semhash", help="For the LeNets and the MLP.")
@click.option("--preset", type=click.Choice(["paper"]), help="Their shape and settings as Jain et al. have them.")
@click.option("--dim", type=int, help="Bits in a token's code.  [default: 256 for hd, else 4096]")
@click.option("--max-bytes", type=int, help="How much of a sentence is read.  [default: fits the examples]")
@click.option("--seed", type=int, default=0, help="The same data and seed give the same model.")
def train(data: str, output: str, **options: Any) -> None:
    """Train a model on labelled sentences."""
    from bitintent import display

    check_output(output, data)
    model = bitintent.train(data, progress=True, **options)
    model.save(output)
    click.echo(display.summary(output, model.describe()))


@click.command()
@click.argument("model")
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option("--threshold", type=float, help="The least confidence that gets an intent.  [default: the model's]")
@json_option
def predict(model: str, texts: tuple[str, ...], threshold: float | None, as_json: bool) -> None:
    """Give each sentence its intent and confidence.

    Without TEXT, read a sentence a line from standard input.
    """
    from bitintent.streaming import answer_lines, read_lines

    predictor = bitintent.load(model)
    if threshold is not None:
        predictor.threshold = threshold
    given = [text.encode(errors="surrogateescape") for text in texts]
    for lines in [given] if given else read_lines(sys.stdin.buffer):
        sys.stdout.write(answer_lines(predictor, lines, as_json))
        sys.stdout.flush()


@click.command()
@click.argument("model")
@click.argument("data")
@json_option
def evaluate(model: str, data: str, as_json: bool) -> None:
    """Score a model on labelled sentences."""
    from bitintent import display

    evaluation = bitintent.evaluate(model, data)
    click.echo(display.as_json(evaluation) if as_json else display.evaluation(evaluation))


@click.command()
@click.argument("model")
@json_option
def inspect(model: str, as_json: bool) -> None:
    """Describe a model."""
    from bitintent import display

    facts = bitintent.load(model).describe()
    click.echo(display.as_json(facts) if as_json else display.description(model, facts))
