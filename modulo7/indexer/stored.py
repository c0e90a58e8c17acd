"""From a stored document back to what it was built from."""

from base64 import b64decode

from modulo7.cluster.connection import Json
from modulo7.indexer.documents import Provenance
from modulo7.music import Song
from modulo7.music.packing import unpack
from modulo7.schema import ORIGIN, SONG


def ingredients(source: Json) -> tuple[Song, Provenance]:
    """Return what `build_document` needs. Whatever is not carried over here is lost in a reindex."""
    kept = source | source[ORIGIN]
    provenance = Provenance(**{name: kept[name] for name in Provenance.model_fields if name in kept})
    return unpack(b64decode(source[SONG]), source["path"]), provenance
