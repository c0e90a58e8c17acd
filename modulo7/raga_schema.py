"""What a raga's document holds: the names that its mapping, its queries and its writer agree on."""

from modulo7.music.raga import Phrase
from modulo7.music.raga_catalogue import JATIS
from modulo7.schema import Field, Schema

RAGAS = "ragas"

_JATIS = tuple(f"{up}-{down}" for up in JATIS.values() for down in JATIS.values())
RAGA_SCHEMA = Schema(
    (
        Field("id", "keyword", "The name after 'raga:'."),
        Field("title", "text", "The raga's usual name.", aliases=("name", "raga")),
        Field("aliases", "text", "Its other names.", aliases=("alias",), multiple=True),
        Field("thaat", "keyword", "Its parent scale."),
        Field("notes", "keyword", "Its swaras.", aliases=("swaras",)),
        Field("note_count", "integer", "How many swaras it has."),
        Field("vadi", "keyword", "Its most important swara."),
        Field("samvadi", "keyword", "Its second most important swara."),
        Field("jati", "keyword", "How many swaras it has going up and coming down.", values=_JATIS),
        Field("prahar", "integer", "Its watches, from 1 (6 to 9 in the morning) to 8.", multiple=True),
        Field("aroha", "text", "Its ascent.", long=True),
        Field("avaroha", "text", "Its descent.", long=True),
        Field("pakad", "text", "Its characteristic phrases.", long=True, multiple=True),
        Field("phrase", "text", "Those three, and its compositions.", aliases=("phrases",), long=True),
        Field("compositions", "integer", "How many of the database's songs are in it."),
        Field("catalogued", "boolean", "False if it is known only from compositions."),
    ),
    (RAGAS,),
)

# OpenSearch folds case, which swaras cannot lose, so queries are turned into tests of these.
NAME_KEYS = Field("name_keys", "keyword", "")
NOTE_MASK = Field("note_mask", "integer", "")
DEGREES = {name: Field(f"{name}_degrees", "integer", "") for name in ("notes", "vadi", "samvadi")}
MOVEMENTS = {
    name: Field(f"{name}_words", "text", "", long=True) for name in ("aroha", "avaroha", "pakad", "phrase")
}
SEARCH_ONLY = (NAME_KEYS, NOTE_MASK, *DEGREES.values(), *MOVEMENTS.values())

# The paper's 36 notes of 36 numbers each.
EMBEDDING = Field("embedding", "vector", "A trained raga's note embeddings, flattened.", dimensions=36 * 36)


def note_mask(swaras: Phrase) -> int:
    """Return a set of swaras, whatever their octaves, as twelve bits."""
    return sum({1 << swara % 12 for swara in swaras})


def phrase_words(swaras: Phrase, *, octaves: bool) -> str:
    """Write a phrase as words that case folding leaves apart."""
    return " ".join(f"o{swara % 1200}" if octaves else f"d{swara % 12}" for swara in swaras)
