"""The four ways to ask."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from modulo7.cli import completing, options
from modulo7.cli.hits import print_results, print_stream
from modulo7.cli.output import as_json

if TYPE_CHECKING:
    from modulo7.library import Library


@click.command()
@click.argument("query", nargs=-1)
@options.with_dialect
@options.with_library
def sql(library: "Library", query: tuple[str, ...], style: str) -> None:
    """Ask in Modulo7 SQL. With no query, open a prompt or run the statements piped in.

    Example: modulo7 sql "select midi where power_index > 0.6 and scale = minor"
    """
    if query:
        print_stream(style, library.stream(" ".join(query)))
        return
    from modulo7.cli.prompt import run_prompt, run_script

    if sys.stdin.isatty():
        run_prompt(library, style)
    elif not run_script(library, sys.stdin.buffer.read(), style):
        sys.exit(2)


@click.command()
@click.argument("query", nargs=-1, required=True)
@options.with_library
def translate(library: "Library", query: tuple[str, ...], style: str) -> None:
    """Print the OpenSearch request for a SQL query, as JSON. Needs no server."""
    print(as_json(library.translate(" ".join(query)), indent=True))


@click.command(context_settings=options.FREE_TEXT)
@click.argument("text", nargs=-1, required=True)
@click.option("--meaning", is_flag=True, help="Find lyrics on this subject, in any words and any language.")
@options.where
@options.limit
@options.with_library
def search(
    library: "Library", text: tuple[str, ...], meaning: bool, where: str | None, limit: int, style: str
) -> None:
    """Search titles, composers, file names and lyrics.

    Example: modulo7 search 'bach "meine freude" key:Em'
    """
    print_results(style, library.search(options.free_text(text), meaning=meaning, where=where, limit=limit))


def _file_or_text(tune: str, notation: str | None) -> Path | str:
    """A file needs a suffix, so that one called "CDEC" hides no tune. A missing one is still a file."""
    from modulo7.plugins.reading import readers_for

    # `Path.is_file` raises for a tune that is too long to be a name.
    exists = Path(tune).suffix and os.path.isfile(tune)  # noqa: PTH113
    return Path(tune) if exists or (readers_for(tune) and not notation) else tune


@click.command(context_settings=options.FREE_TEXT)
@click.argument("tune", nargs=-1, required=True, shell_complete=completing.files)
@click.option(
    "--notation",
    metavar="NAME",
    shell_complete=completing.names_of("notations"),
    help="How to read the tune, where that is in doubt.",
)
@options.dialect
@click.option("--exact", is_flag=True, help="Allow no mistakes, and count every song that has the tune.")
@click.option("--at-start", is_flag=True, help="Only where a voice begins with the tune.")
@click.option("--in-key", is_flag=True, help="Only in the key as typed, in any octave.")
@click.option("--inverted", is_flag=True, help="Seek the tune upside down.")
@click.option("--rhythm-only", is_flag=True, help="Ignore the pitches.")
@click.option("--every", is_flag=True, help="List every occurrence in each song.")
@click.option(
    "--all", "unlimited", is_flag=True, help="With --exact, list all the songs, whatever the limit."
)
@options.where
@options.limit
@options.with_library
def melody(
    library: "Library",
    tune: tuple[str, ...],
    notation: str | None,
    dialect: str | None,
    where: str | None,
    limit: int,
    unlimited: bool,
    style: str,
    **how: bool,
) -> None:
    """Find a tune, in any key and any voice, despite wrong notes.

    TUNE is typed notes, a hummed or whistled recording, or a score whose opening is sought.

    Examples: modulo7 melody "C4 D4 E4 C4", modulo7 melody hum.wav
    """
    sought = _file_or_text(options.free_text(tune), notation)
    print_results(
        style,
        library.melody(
            sought, notation, where=where, limit=None if unlimited else limit, dialect=dialect, **how
        ),
    )


@click.command()
@click.argument("song", metavar="ID|FILE", shell_complete=completing.files)
@options.measure
@options.where
@options.limit
@options.with_dialect
@options.with_library
def similar(library: "Library", song: str, by: str | None, where: str | None, limit: int, style: str) -> None:
    """Find more songs like a stored one, or like a file. FILE#3 is a book's third tune."""
    print_results(style, library.similar(options.song_or_id(song), by, where=where, limit=limit))


COMMANDS = [sql, translate, search, melody, similar]
