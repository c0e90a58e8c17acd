"""The command that writes songs to files."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from modulo7.cli import completing, options
from modulo7.cli.output import print_rows
from modulo7.errors import UsageError

if TYPE_CHECKING:
    from modulo7.library import Library
    from modulo7.music import Song


def _one_song(library: "Library", argument: str) -> "Song":
    from modulo7.songs import read

    named = options.song_or_id(argument)
    if not isinstance(named, Path):
        return library.song(named) if isinstance(named, str) else named
    if len(songs := read(named)) > 1:
        raise UsageError(f"{argument} holds {len(songs):,} songs. Choose one, as in '{argument}#1'.")
    return songs[0]


@click.command()
@click.argument("song", metavar="[ID|FILE]", shell_complete=completing.files, required=False)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    shell_complete=completing.files,
    required=True,
    help="A .mid, .musicxml or .avro file.",
)
@options.where
@click.option("--query", metavar="SQL", help="Only the songs that this statement lists.")
@options.force
@options.with_library
def export(
    library: "Library",
    song: str | None,
    output: str,
    where: str | None,
    query: str | None,
    force: bool,
    style: str,
) -> None:
    """Write one song as MIDI or MusicXML, or many as an Avro archive that `index` restores.

    Examples: `modulo7 export book.abc#3 -o tune.mid`, `modulo7 export -o songs.avro`
    """
    from modulo7.exporting.files import write

    if song is None:
        count = library.export(output, where=where, query=query, force=force)
    elif where is None and query is None:
        write(_one_song(library, song), output, force=force)
        count = 1
    else:
        raise UsageError("--where and --query choose the songs of an archive, so name no single song.")
    if style == "table":
        print(f"Songs: {count:,} written to {click.format_filename(output)}.")
    else:
        print_rows(style, [{"songs": count, "path": click.format_filename(output)}])


COMMANDS = [export]
