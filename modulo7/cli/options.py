"""Options that many commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from modulo7.cli import completing
from modulo7.errors import UsageError

if TYPE_CHECKING:
    from modulo7.music import Song

Command = Callable[..., None]

# Lets a query begin with a dash, as "-live" and "-2 +2" do.
FREE_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

output_format = click.option(
    "--format",
    "style",
    type=click.Choice(["table", "json", "csv"], case_sensitive=False),
    default="table",
    help="How to print the results.",
)
url = click.option("--url", metavar="URL", help="An OpenSearch cluster.  [default: a local node]")
force = click.option("--force", is_flag=True, help="Replace the file if it exists.")
limit = click.option("--limit", type=int, default=10, show_default=True, help="The most hits to show.")
where = click.option("--where", metavar="CONDITION", help="Only songs that meet this SQL condition.")
dialect = click.option("--dialect", metavar="NAME", help="How to read sargam, where that is in doubt.")
measure = click.option(
    "--by",
    metavar="MEASURE",
    shell_complete=completing.names_of("measures"),
    help="The measure; `modulo7 fields` lists them.  [default: melody]",
)


def with_dialect(command: Command) -> Command:
    """Add `--dialect`, for all the sargam that the command reads in this process."""

    @dialect
    @wraps(command)
    def run(*library: Any, dialect: str | None, **arguments: Any) -> None:
        from modulo7.plugins.notations.sargam import using_dialect

        with using_dialect(dialect):
            command(*library, **arguments)

    return run


def with_library(command: Command) -> Command:
    """Add `--db`, `--url` and `--format`, and pass the open library as the first argument."""

    @click.option("--db", metavar="NAME", help="The database.  [default: default_database]")
    @url
    @output_format
    @wraps(command)
    def run(db: str | None, url: str | None, **arguments: Any) -> None:
        from modulo7.library import Library

        with Library(db=db, url=url) as library:
            command(library, **arguments)

    return run


def free_text(words: tuple[str, ...]) -> str:
    """Join the words of a query, among which a misspelled option would otherwise pass unnoticed."""
    if unknown := next((word for word in words if word[:2] == "--" and word[2:3].isalpha()), None):
        raise click.NoSuchOption(unknown, ctx=click.get_current_context())
    return " ".join(words)


def song_or_id(argument: str) -> "Song | Path | str":
    """Read `FILE`, `FILE#3` (the third song of a file) or an id."""
    from modulo7.songs import read

    name, _, number = argument.rpartition("#")
    if Path(argument).exists():
        return Path(argument)
    if not (number.isdecimal() and Path(name).is_file()):
        return argument if argument.isalnum() else Path(argument)
    songs = read(name)
    if song := next((song for song in songs if song.position + 1 == int(number)), None):
        return song
    raise UsageError(f"{name} has no song {number}; its last is {songs[-1].position + 1}.")
