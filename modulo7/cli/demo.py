"""A tour, on the corpus that comes with music21."""

import shlex
import sys
from importlib.util import find_spec
from pathlib import Path
from shutil import which

import click

from modulo7 import progress
from modulo7.cli import options
from modulo7.cli.collection import print_report
from modulo7.cli.hits import print_results, print_stream
from modulo7.cli.raga_queries import print_ranking
from modulo7.errors import Modulo7Error

_SQL = "select * where satb is true and scale = minor order by sadness_index desc limit 5"
_TEXT = "bach freude"
_TUNE = "A4 A4 G4 F4 E4 D4 A4 B4 C5 A4 D5 C#5 D5"
_TITLE = "sailors hornpipe"
_RAGA = "Bhoopali"
_SARGAM = "G m d d P G m r r S"
_HITS = 5


def corpus_folder() -> Path:
    """Find music21's corpus without importing music21, which is slow."""
    if not ((spec := find_spec("music21")) and spec.origin):
        raise Modulo7Error("The demo needs music21. Run `pip install music21`.")
    return Path(spec.origin).parent / "corpus"


@click.command()
@click.option("--db", metavar="NAME", default="demo", show_default=True, help="The database.")
@options.url
@options.output_format
def demo(db: str, url: str | None, style: str) -> None:
    """Index music21's corpus of about 15,000 pieces, and show one query of each kind."""
    from modulo7.library import Library

    def announce(*words: str) -> None:
        print(f"\n$ modulo7 {shlex.join([*words, '--db', db])}", flush=True)

    with Library(db=db, url=url) as library:
        progress.say("Indexing music21's corpus. Some of it is for non-commercial use only: see the README.")
        print_report(style, library.index(corpus_folder(), collection="music21"))
        announce("sql", _SQL)
        print_stream(style, library.stream(_SQL))
        announce("search", _TEXT)
        print_results(style, library.search(_TEXT, limit=_HITS))
        announce("melody", _TUNE)
        print_results(style, library.melody(_TUNE, limit=_HITS))
        song = library.search(_TITLE, limit=1)[0].id
        announce("similar", song)
        print_results(style, library.similar(song, limit=_HITS))
        announce("raga", "similar", _RAGA)
        print_ranking(style, library.ragas.similar(_RAGA, limit=_HITS))
        announce("raga", "identify", _SARGAM)
        print_ranking(style, library.ragas.identify(_SARGAM, limit=_HITS))
    # After `make demo` the environment is not active, so the bare name may not be found.
    program = "modulo7" if which("modulo7") else str(Path(sys.executable).with_name("modulo7"))
    command = shlex.join([program, "serve", "--db", db]) + (" --url URL" if url else "")
    print(f"\nFor the search page, run this and open the address that it prints:\n\n  {command}")


COMMANDS = [demo]
