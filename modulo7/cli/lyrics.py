"""The `lyrics` commands."""

import sys
from typing import TYPE_CHECKING

import click

from modulo7.cli import lyrics_genre, options
from modulo7.cli.output import as_json, complain, print_rows

if TYPE_CHECKING:
    from modulo7.library import Library


@click.group()
def lyrics() -> None:
    """Work out the meaning, sentiment and genre of lyrics."""


@lyrics.command()
@click.option(
    "--model", metavar="NAME|FOLDER", help="A sentence-transformers model.  [default: the database's own]"
)
@options.with_library
def analyze(library: "Library", model: str | None, style: str) -> None:
    """Add meaning and sentiment to the lyrics that lack them. If stopped, run it again to go on."""
    report = library.lyrics.analyze(model)
    for failure in report.failed:
        complain(f"{failure.path}: {failure.reason}")
    if style == "json":
        print(as_json(vars(report) | {"failed": [f._asdict() for f in report.failed]}, indent=True))
    else:
        print_rows(style, [vars(report) | {"failed": len(report.failed)}])
    if report.failed:
        sys.exit(1)


for _command in lyrics_genre.SUBCOMMANDS:
    lyrics.add_command(_command)

COMMANDS = [lyrics]
