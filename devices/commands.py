"""The `bench` command, and the options that `compare` shares with it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

import bitintent.devices
from bitintent.cli.flags import json_option, reads_data

_REPORTING = (
    click.option(
        "-o", "--output", multiple=True, metavar="PATH", help="A report: .html, .json, .csv or .svg. May be repeated."
    ),
    click.option("--merge", multiple=True, metavar="FILE", help="Add results that were saved as JSON elsewhere."),
    click.option("--min-f1", type=float, help="Fail under this macro F1."),
    click.option("--max-latency", metavar="TIME", help="Fail over this median latency, such as 50us."),
    click.option("--max-memory", metavar="SIZE", help="Fail over this peak memory, such as 30MB."),
    json_option,
)


def reports(command: Callable[..., Any]) -> Callable[..., None]:
    """Makes a command of a function that gives measurements."""

    @wraps(command)
    def wrapper(output: tuple[str, ...], merge: tuple[str, ...], as_json: bool, **given: Any) -> None:
        from bitintent.cli import display
        from bitintent.devices import report

        budgets = bitintent.devices.Budgets(*(given.pop(name) for name in ("min_f1", "max_latency", "max_memory")))
        merged = [each for path in merge for each in bitintent.devices.read_measurements(path)]
        for path in output:
            report.check_report(path, *given.values(), *given.get("artifacts", ()))
        measured = command(**given)
        click.echo(display.as_json(measured + merged) if as_json else report.as_table(measured + merged))
        for path in output:
            report.write_report(measured + merged, path)
        if broken := budgets.broken(measured):
            click.echo("\n".join(f"Error: {line}" for line in broken), err=True)
            raise SystemExit(1)

    decorated: Callable[..., None] = wrapper
    for option in reversed(_REPORTING):
        decorated = option(decorated)
    return decorated


@click.command()
@click.argument("artifacts", nargs=-1, required=True, metavar="ARTIFACT...")
@click.option("--data", metavar="DATA", help="Labelled sentences, for F1 and to time.")
@click.option(
    "--device",
    "devices",
    multiple=True,
    default=["local"],
    help="local, qemu:CPU, ssh://USER@HOST, adb://SERIAL or a name.",
)
@click.option("--devices-file", metavar="FILE", help="Named devices.  [default: ~/.config/bitintent/devices.toml]")
@click.option("--core", "cores", type=int, multiple=True, help="Pin to this core. May be repeated.")
@click.option("--python", metavar="COMMAND", help="A board's Python.  [default: python3]")
@click.option("--install-runtime", is_flag=True, help="Put LiteRT or onnxruntime in ~/.bitintent-runtime there.")
@click.option("--benchmark-tool", metavar="FILE", help="benchmark_model or lce_benchmark_model, built for the device.")
@click.option("--root", metavar="FOLDER", help="For QEMU: an ARM file tree with Python.")
@click.option("--timeout", type=float, help="Seconds that one command may take there.  [default: 1800]")
@reports
@reads_data("data")
def bench(artifacts: tuple[str, ...], **options: Any) -> Any:
    """Measure F1, latency, start, memory and size on devices."""
    return bitintent.devices.bench(artifacts, **{name: value for name, value in options.items() if value})
