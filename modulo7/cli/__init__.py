"""The command line. Commands import the library only when they run, which keeps `--help` quick."""

import gc
import io
import os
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

_BRIEF_COMMANDS = ("melody", "search", "similar", "sql", "translate")
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="modulo7")
def modulo7() -> None:
    """Search your music by text, by a tune, by music-theory SQL, or for more like this.

    Start with `modulo7 demo`, or with `modulo7 index FOLDER`.
    """
    if click.get_current_context().invoked_subcommand in _BRIEF_COMMANDS:
        # Most of their time goes on imports, which make many objects and no garbage.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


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
    # Looking for pydantic's plugins reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    warnings.showwarning = lambda message, *_, **__: complain(f"Warning: {message}")
    try:
        modulo7(prog_name="modulo7")
    except (Modulo7Error, OSError) as error:
        complain(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    finally:
        # Spares Python a last search for garbage, which the end of the process frees anyway.
        gc.freeze()
