"""The benchmarks' commands."""

from typing import Any

import click

import bitintent.benchmarks
from bitintent.cli.flags import json_option, reads_data
from bitintent.devices.commands import given_options, on_devices, reports


@click.command()
@click.argument("data")
@click.option("--test", required=True, metavar="DATA", help="The sentences to measure on.")
@click.option("--only", multiple=True, metavar="NAME", help="Run just this entrant. May be repeated.")
@click.option("--transformer", metavar="NAME", help="The model to fine-tune.  [default: MiniLM-L6]")
@click.option(
    "--with",
    "with_models",
    multiple=True,
    metavar="MODEL",
    help="Also measure this model of your own, as it is. May be repeated.",
)
@on_devices
@reports
@reads_data("data", "test")
def compare(data: str, test: str, **options: Any) -> Any:
    """Train our models and the peers on DATA, and measure all alike.

    The entrants are hd, hd-tflite, fasttext, fasttext-quantized, tfidf-svm, model2vec, minilm-onnx, transformer and
    transformer-gpu. Data with slots adds hd-parse, crfsuite and transformer-tagger. Only on request:
    transformer-gpu-half, roberta-base, roberta-base-gpu, roberta-base-gpu-half and bert-large-untrained.
    """
    return bitintent.benchmarks.compare(data, test, progress=True, **given_options(options))


@click.command()
@click.argument("name")
@click.option("-o", "--output", default=".", metavar="FOLDER", help="Where to make a folder of that name.")
def download(name: str, output: str) -> None:
    """Fetch a public data set as CSV files.

    NAME is banking77, clinc150, hwu64, chatbot, askubuntu, webapps or 20newsgroups.
    """
    from bitintent.benchmarks.datasets import DATASETS

    click.echo("\n".join(map(str, bitintent.benchmarks.download(name, output))))
    click.echo(f"{name} is by {DATASETS[name].credit}.", err=True)


@click.command()
@click.argument("table")
@click.option("--data", metavar="FOLDER", help="Read the data sets from here, as `download` writes them.")
@click.option("--dim", type=click.IntRange(1), help="The HD vectors' size.")
@click.option("--runs", type=click.IntRange(1), help="How many seeds to average.")
@click.option("--only", multiple=True, metavar="NAME", help="Run just this row or column. May be repeated.")
@click.option("--encoder", "encoders", multiple=True, metavar="NAME", help="An encoder to add. May be repeated.")
@click.option("--meta-encoder", metavar="NAME", help="What meta-learners start from.  [default: the paper's]")
@click.option("--episodes", type=click.IntRange(1), help="For which they train.  [default: the paper's]")
@click.option("--paraphraser", metavar="NAME", help="A sequence-to-sequence model, for ProtAugment.")
@click.option("--picture", metavar="PATH", help="Where sizes or tsne draws, as .png or .svg.")
@click.option("--results", default="bitintent-results", metavar="FOLDER", help="Keeps results, to resume from.")
@click.option("--jobs", type=int, default=-1, help="Experiments at once, or -1 for one a core.")
@click.option("--dask", metavar="ADDRESS", help="Run on the Dask cluster whose scheduler is here.")
@json_option
def reproduce(table: str, as_json: bool, **options: Any) -> None:
    """Rerun one of our tables, or a paper's with its figures beside ours.

    TABLE is speed, for every command and function; accuracy, near-misses, rejection, slots, mistakes, sizes,
    teaching, native or scale, for the hd model; reading, for data files; 9, 10, 11, 12, lenet or encoding, for Jain
    et al.; or 1, 3, 5, tsne or students, for Ma et al.
    """
    from bitintent.cli import display

    made = bitintent.benchmarks.reproduce(
        table, progress=True, **{name: value for name, value in options.items() if value is not None}
    )
    click.echo(display.as_json(made) if as_json else f"{made.title}\n\n{display.table(made.headers, made.rows)}")
