"""Estimating genres from lyrics, and measuring by the user's own labels."""

import os
import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from modulo7.cli import completing, options
from modulo7.cli.output import as_json, complain, print_rows

if TYPE_CHECKING:
    from modulo7.library import Library

_SCHEMES = "default, naive, weighted or max-frequency"
_epsilon = click.option(
    "--epsilon",
    type=float,
    default=0.2,
    show_default=True,
    help="The least cosine, for naive and max-frequency.",
)
_k = click.option("-k", "--k", type=int, help="Songs for weighted, tags for max-frequency.  [default: 10, 3]")
_folds = click.option(
    "--folds", type=int, default=10, show_default=True, help="Parts, each held out in turn."
)
_seed = click.option(
    "--seed", type=int, default=0, show_default=True, help="The same seed gives the same result."
)


def _field(default: str) -> Callable[[options.Command], options.Command]:
    return click.option("--field", default=default, show_default=True, help="The labels: genres or tags.")


def _top_genres(default: int) -> Callable[[options.Command], options.Command]:
    return click.option("--top-genres", default=default, show_default=True, help="How many labels to learn.")


@click.command()
@click.argument("song", metavar="[FILE | ID]", shell_complete=completing.files, required=False)
@click.option("--text", metavar="LYRICS", help="The lyrics themselves.")
@click.option("--by", metavar="SCHEME", help=f"One of {_SCHEMES}.")
@click.option("--save", is_flag=True, help="Store the estimates in `estimated_genres`.")
@options.where
@_field("genres")
@_top_genres(50)
@_epsilon
@_k
@options.with_library
def genre(library: "Library", song: str | None, text: str | None, style: str, **settings: Any) -> None:
    """Estimate the genre of some lyrics, or else of every untagged song, from your labelled songs.

    Examples: `modulo7 lyrics genre song.txt`, `modulo7 lyrics genre ID --by weighted`,
    `modulo7 lyrics genre --save`
    """
    if song is not None and text is not None:
        raise click.UsageError("Give a file, an id or --text, but only one. Put the text in quotes.")
    # Unlike Path.exists, this does not raise on a text too long to be a name.
    if (
        song is not None
        and " " in song
        and not os.path.lexists(song.rsplit("#", 1)[0])
        and not os.path.lexists(song)
    ):
        raise click.UsageError("There is no such file. To give the lyrics themselves, use --text.")
    estimates = library.lyrics.genre(song and options.song_or_id(song), text=text, **settings)
    rows = list(map(asdict, estimates))
    print_rows(style, rows)
    sys.stdout.flush()
    if not estimates:
        complain(f"Found no song with lyrics and without {settings['field']}.")
    if unknown := sum(not one.genres for one in estimates):
        complain(f"No estimate for {unknown:,} of {len(estimates):,}: no labelled song is alike enough.")
    if settings["save"]:
        complain(f"Estimates saved in estimated_genres: {len(estimates) - unknown:,}.")


@click.command()
@click.option("--by", metavar="SCHEME", help=f"Only one of {_SCHEMES}.  [default: all]")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    shell_complete=completing.files,
    help="Draw the precision-recall and ROC curves: .png or .svg.",
)
@options.force
@options.where
@_field("genres")
@_top_genres(10)
@_folds
@_seed
@_epsilon
@_k
@options.with_library
def evaluate(library: "Library", style: str, **settings: Any) -> None:
    """Cross-validate the genre estimates on your labelled songs, and draw their curves.

    Example: `modulo7 lyrics evaluate -o curves.png`
    """
    found = library.lyrics.evaluate(**settings)
    if style == "json":
        print(as_json({name: value for name, value in vars(found).items() if name != "curves"}, indent=True))
    else:
        print_rows(style, list(map(asdict, found.schemes)))
    sys.stdout.flush()
    songs, output = sum(found.genres.values()), settings["output"]
    complain(
        f"Tested {found.tested:,} of {songs:,} songs, of {len(found.genres)} labels, in {found.folds} folds."
    )
    complain(
        f"Drawn in {click.format_filename(output)}." if output else "Add -o curves.png to draw the curves."
    )


@click.command("hit-rate")
@click.option(
    "--by",
    metavar="MEASURE",
    shell_complete=completing.names_of("measures"),
    multiple=True,
    help="The measure; repeat it to compare.  [default: melody]",
)
@click.option("--limit", default=10, show_default=True, help="The hits to judge for each query.")
@click.option("--queries", default=1_000, show_default=True, help="The most songs to search for.")
@options.where
@_field("tags")
@_folds
@_seed
@options.with_library
def hit_rate(library: "Library", by: tuple[str, ...], style: str, **settings: Any) -> None:
    """Judge any measure of similarity by how often its hits share a tag with the query.

    Example: `modulo7 lyrics hit-rate --by melody --by ukkonen --field genres`
    """
    print_rows(style, [asdict(library.lyrics.hit_rate(name, **settings)) for name in by or [None]])


SUBCOMMANDS = [genre, evaluate, hit_rate]
