"""Where the benchmarks find their music. Their databases are kept, so a second run starts at once."""

from collections.abc import Iterator
from pathlib import Path

from modulo7 import Library, Song
from modulo7.cli.demo import corpus_folder
from modulo7.schema import SONG
from modulo7.search.documents import as_song

CORPUS = corpus_folder()
DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def demo_library() -> Library:
    """Open the demo database, up to date."""
    library = Library(db="demo")
    library.index(CORPUS, collection="music21")
    return library


def stored_songs(library: Library) -> Iterator[tuple[str, Song]]:
    """Yield every song of a database with its id."""
    for hit in library._database.songs.scan({"_source": [SONG, "path"]}):
        yield hit["_id"], as_song(hit["_source"])
