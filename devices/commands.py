"""The `bench` command, and the options that `compare` shares with it."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

import bitintent.devices
from bitintent.cli.flags import Decorator, json_option, reads_data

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
_DEVICES = (
    click.option(
        "--device",
        "devices",
        multiple=True,
        default=["local"],
        help="local, qemu:CPU, ssh://USER@HOST, adb://SERIAL or a name. May be repeated.",
    ),
    click.option("--devices-file", metavar="FILE", help="Named devices.  [default: ~/.config/bitintent/devices.toml]"),
    click.option("--core", "cores", type=int, multiple=True, help="Pin to this core. May be repeated."),
    click.option("--python", metavar="COMMAND", help="A board's Python.  [default: python3]"),
    click.option(
        "--install-runtime", is_flag=True, help="Put the Python packages needed in ~/.bitintent-runtime there."
    ),
    click.option(
        "--benchmark-tool", metavar="FILE", help="benchmark_model or lce_benchmark_model, built for the device."
    ),
    click.option("--root", metavar="FOLDER", help="For QEMU: an ARM file tree with Python."),
    click.option("--timeout", type=float, help="Seconds that one command may take there.  [default: 1800]"),
)


def on_devices(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options that choose devices."""
    return _with_options(command, _DEVICES)


def reports(command: Callable[..., Any]) -> Callable[..., None]:
    """Turns a function that gives measurements into a command that prints them, saves them and checks budgets."""

    @wraps(command)
    def wrapper(output: tuple[str, ...], merge: tuple[str, ...], as_json: bool, **given: Any) -> None:
        from bitintent.cli import display
        from bitintent.devices import report

        budgets = bitintent.devices.Budgets(given.pop("min_f1"), given.pop("max_latency"), given.pop("max_memory"))
        merged = [each for path in merge for each in bitintent.devices.read_measurements(path)]
        for path in output:
            report.check_report(path, *given.values(), *given.get("artifacts", ()), *given.get("with_models", ()))
        measured = command(**given)
        click.echo(display.as_json(measured + merged) if as_json else report.as_table(measured + merged))
        for path in output:
            report.write_report(measured + merged, path, budgets=budgets)
        for each in measured:
            if each.skipped:
                click.echo(f"{each.artifact} is not measured on {each.device}: {each.skipped}", err=True)
        if broken := budgets.broken(measured):
            click.echo("\n".join(f"Error: {line}" for line in broken), err=True)
            raise SystemExit(1)

    return _with_options(wrapper, _REPORTING)


def given_options(options: dict[str, Any]) -> dict[str, Any]:
    """Those that the user gave, so that the others keep the library's defaults or the devices file's."""
    return {name: value for name, value in options.items() if value not in (None, ()) and value is not False}


def _with_options(command: Callable[..., Any], options: Sequence[Decorator]) -> Callable[..., Any]:
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("artifacts", nargs=-1, required=True, metavar="ARTIFACT...")
@click.option("--data", metavar="DATA", help="Labelled sentences, or prepared inputs as .npz, for F1 and to time.")
@on_devices
@reports
@reads_data("data")
def bench(artifacts: tuple[str, ...], **options: Any) -> Any:
    """Measure F1, latency, start, memory and size on devices.

    An ARTIFACT is a model or its export, a Hugging Face classifier's folder, or any Keras, TFLite, LCE or ONNX file.
    """
    return bitintent.devices.bench(artifacts, **given_options(options))
