"""Comparing two songs."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from modulo7.cli import completing, options
from modulo7.cli.output import as_json, complain, print_csv, print_rows, print_table

if TYPE_CHECKING:
    from modulo7.library import Library
    from modulo7.music import Song


def _songs(library: "Library", arguments: tuple[str, ...]) -> list["Song"]:
    from modulo7.songs import read

    songs = []
    for given in map(options.song_or_id, arguments):
        if isinstance(given, Path):
            given, *others = read(given)
            if others:
                complain(
                    f"Taking the first of {len(others) + 1:,} songs in {given.path}; FILE#2 is the second."
                )
        songs.append(library.song(given) if isinstance(given, str) else given)
    return songs


def _print_alignment(style: str, one: "Song", other: "Song", scores: dict[str, float]) -> None:
    from modulo7.matching.lines import Passage
    from modulo7.plugins.measures.smith_waterman import align
    from modulo7.search.documents import as_match

    aligned = align(one, other)
    if style == "json":
        found = {"voices": [voice.name for voice in aligned.voices], "transposition": aligned.transposition}
        print(as_json({"scores": scores, "alignment": found | {"notes": aligned.names()}}, indent=True))
        return
    if style == "csv":
        print_csv(["first", "second"], ({"first": a, "second": b} for a, b in aligned.names()))
        return
    print_table(["measure", "score"], [{"measure": name, "score": score} for name, score in scores.items()])
    if not aligned.pairs:
        print("\nThey have no interval in common.")
        return
    rows = []
    for side, (song, voice) in enumerate(zip((one, other), aligned.voices, strict=True)):
        notes = [note for pair in aligned.pairs if (note := pair[side]) is not None]
        line = [own.melody for own in song.voices].index(voice)
        moved = f"{aligned.transposition:+} semitones" if side and aligned.transposition else None
        where = str(as_match(song, Passage(line, notes[0], notes[-1])))
        rows.append({"song": side + 1, "title": song.title, "passage": where, "moved": moved})
    print()
    print_table(list(rows[0]), rows)
    print(f"\n{aligned}")


@click.command()
@click.argument("songs", metavar="ID|FILE ID|FILE", nargs=2, shell_complete=completing.files)
@click.option(
    "--by",
    metavar="MEASURE",
    shell_complete=completing.names_of("measures"),
    help="One measure.  [default: all but lyrics, or smith_waterman with --align]",
)
@click.option("--align", "aligning", is_flag=True, help="Show the most alike stretches note by note.")
@options.with_dialect
@options.with_library
def compare(library: "Library", songs: tuple[str, ...], by: str | None, aligning: bool, style: str) -> None:
    """Score two songs against each other, from 0 to 1. FILE#3 is a book's third tune."""
    from modulo7.plugins.registry import installed

    by = by or ("smith_waterman" if aligning else None)
    measures = [installed().measure(by)] if by else list(installed().measures.values())
    one, other = _songs(library, songs)
    usable = [m for m in measures if by or (not m.on_request and m.candidates(one) and m.candidates(other))]
    scores = {measure.name: float(measure.score(one, other)) for measure in usable}
    if aligning:
        _print_alignment(style, one, other, scores)
    else:
        print_rows(style, [{"measure": name, "score": score} for name, score in scores.items()])


COMMANDS = [compare]
