"""Where the benchmarks find their music. Their databases are kept, so a second run starts at once."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from modulo7 import Library, Song
from modulo7.cli.demo import corpus_folder
from modulo7.errors import ReadError
from modulo7.plugins.reading import read_file
from modulo7.schema import SONG
from modulo7.search.documents import as_song

CORPUS = corpus_folder()
DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
REAL_FOLDERS = (
    "abc-nottingham",
    "asap",
    "jazz-soft-midi",
    "kern-bach-chorales",
    "kern-mozart-sonatas",
    "openscore-lieder",
    "pop909",
)
_SUFFIXES = (".abc", ".krn", ".mid", ".mxl", ".musicxml", ".xml")


def demo_library() -> Library:
    """Open the demo database, up to date."""
    library = Library(db="demo")
    library.index(CORPUS, collection="music21")
    return library


def stored_songs(library: Library) -> Iterator[tuple[str, Song]]:
    """Yield every song of a database with its id."""
    for hit in library._database.songs.scan({"_source": [SONG, "path"]}):
        yield hit["_id"], as_song(hit["_source"])


def real_files() -> list[Path]:
    """Return the scores and MIDI files at hand, but for the Meertens archives."""
    folders = [CORPUS, *(DATA / name for name in REAL_FOLDERS)]
    return sorted(
        path for folder in folders for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES
    )


def real_songs() -> Iterator[Song]:
    """Yield the songs of `real_files` and of the Meertens tuning set."""
    for path in [*real_files(), DATA / "meertens/tuning.zip"]:
        with suppress(ReadError):
            yield from read_file(path)[0]
