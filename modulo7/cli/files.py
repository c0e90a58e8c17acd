"""Commands that look at files, and need no server."""

import sys
from typing import TYPE_CHECKING, Any

import click

from modulo7.cli import completing, options
from modulo7.cli.output import as_json, complain, print_rows, print_table
from modulo7.errors import ReadError

if TYPE_CHECKING:
    from modulo7.library import Library

_OPENING_NOTES = 12


def _print_song(song: dict[str, Any]) -> None:
    from modulo7.music.pitch import pitch_name

    facts = {name: song[name] for name in ("title", "path", "damage")} | song["metadata"] | song["fields"]
    for voice in song["voices"]:
        opening = " ".join(map(pitch_name, voice["pitches"][:_OPENING_NOTES]))
        facts[f"voice {voice['name']}"] = f"{len(voice['pitches']):,} notes, from {opening}"
    facts["lyrics"] = song["lyrics"]
    print_table(
        ["field", "value"], [{"field": n, "value": value} for n, value in facts.items() if value is not None]
    )
    print()


@click.command()
@click.argument("files", metavar="FILE...", shell_complete=completing.files, nargs=-1, required=True)
@options.dialect
@options.with_library
def inspect(_: "Library", files: tuple[str, ...], dialect: str | None, style: str) -> None:
    """Show how files are read: their metadata, features and notes."""
    from modulo7.plugins.reading import read_file
    from modulo7.songs import describe

    described: list[dict[str, Any]] = []
    errors: list[ReadError] = []
    for file in files:
        try:
            songs, bad_songs = read_file(file, dialect)
        except ReadError as error:
            songs, bad_songs = [], [error]
        described += map(describe, songs)
        errors += bad_songs
    if style == "json":
        print(as_json(described))
    elif style == "csv":
        print_rows(
            style, [{"path": song["path"], "title": song["title"], **song["fields"]} for song in described]
        )
    else:
        for song in described:
            _print_song(song)
    for problem in errors:
        complain(f"Error: {problem}")
    if errors:
        sys.exit(1)


COMMANDS = [inspect]
