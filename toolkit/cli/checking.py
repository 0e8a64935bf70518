"""The `check` command."""

import click

import bitintent
from bitintent.cli.flags import json_option, reads_data


@click.command()
@click.argument("data")
@click.option("--test", metavar="DATA", help="Also look for sentences that are in both.")
@json_option
@reads_data("data", "test")
def check(data: str, test: str | None, as_json: bool) -> None:
    """Show what is read from DATA, and what would spoil a model."""
    from bitintent.cli import display, findings

    report = bitintent.check(data, test=test)
    click.echo(display.as_json(report) if as_json else findings.report(report))
