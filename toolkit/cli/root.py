"""The root command. Each folder owns its commands, which are imported when named."""

import io
import signal
import sys
import threading
import warnings
from importlib import import_module
from typing import Any

import click

from bitintent import __version__
from bitintent.core.errors import BitintentError

_HOMES = {
    "check": "bitintent.cli.checking",
    "train": "bitintent.cli.training",
    "teach": "bitintent.cli.training",
    "forget": "bitintent.cli.training",
    "predict": "bitintent.cli.answering",
    "parse": "bitintent.cli.parsing",
    "add-values": "bitintent.cli.parsing",
    "evaluate": "bitintent.cli.evaluating",
    "cross-validate": "bitintent.cli.evaluating",
    "inspect": "bitintent.cli.training",
    "distill": "bitintent.cli.training",
    "build-base": "bitintent.cli.training",
    "build-context": "bitintent.cli.parsing",
    "export": "bitintent.export.commands",
    "bench": "bitintent.devices.commands",
    "compare": "bitintent.benchmarks.commands",
    "download": "bitintent.benchmarks.commands",
    "reproduce": "bitintent.benchmarks.commands",
}


class _Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_HOMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _HOMES:
            return None
        return getattr(import_module(_HOMES[cmd_name]), cmd_name.replace("-", "_"))

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, _end)
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            try:
                return super().invoke(ctx)
            except BitintentError as error:
                raise click.ClickException(" ".join(str(error).splitlines())) from error
            except BrokenPipeError:
                raise  # click ends quietly
            except OSError as error:
                raise click.ClickException(str(error)) from error


def _end(number: int, _: Any) -> None:
    """Ends by an exception, so that temporary files are removed on the way out."""
    raise SystemExit(128 + number)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    click.echo(f"Warning: {message}", err=True)


@click.group(cls=_Root, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__, prog_name="bitintent")
def main() -> None:
    """One-bit intent detection for small devices."""
