"""The command line. Commands import the library only when they run, which keeps `--help` quick."""

import io
import sys
import warnings

import click

from modulo7.cli import (
    collection,
    compare,
    dashboards,
    deleting,
    demo,
    duplicates,
    export,
    fields,
    files,
    lyrics,
    node,
    queries,
    ragas,
    serve,
)
from modulo7.cli.output import complain
from modulo7.errors import Modulo7Error, UsageError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="modulo7")
def modulo7() -> None:
    """Search your music by text, by a tune, by music-theory SQL, or for more like this.

    Start with `modulo7 demo`, or with `modulo7 index FOLDER`.
    """


for _module in (
    collection,
    compare,
    dashboards,
    deleting,
    demo,
    duplicates,
    export,
    fields,
    files,
    lyrics,
    node,
    queries,
    ragas,
    serve,
):
    for _command in _module.COMMANDS:
        modulo7.add_command(_command)


def main() -> None:
    """Run a command. Exit with 2 for a wrong call or query, and 1 for any other failure."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    warnings.showwarning = lambda message, *_, **__: complain(f"Warning: {message}")
    try:
        modulo7(prog_name="modulo7")
    except (Modulo7Error, OSError) as error:
        complain(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
