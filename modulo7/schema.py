"""What a song's document holds: the names that mappings, queries and the indexer agree on."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from modulo7.errors import PluginError
from modulo7.limits import MAX_MEANING_DIMENSIONS
from modulo7.matching.meanings import Meaning, meaning_of, padded
from modulo7.music import Song
from modulo7.music.raga_names import canonical_name
from modulo7.music.tala import canonical_tala
from modulo7.plugins.contracts import Feature, FeatureType
from modulo7.plugins.registry import installed

FORMAT_VERSION = 1
MAX_KEYWORD_CHARACTERS = 2_000

# The parts of a document that queries cannot name. No feature can clash with them: see `Schema.of`.
_PARTS = ("indexed_from", "grams", "vectors", "cells", "lines", "line_sizes", "packed_song", "column_types")
ORIGIN, GRAMS, VECTORS, CELLS, LINES, SIZES, SONG, COLUMN_TYPES = _PARTS
# The lyrics again, under their language's code, and the mark of lyrics that are only a bag of words.
STEMS, UNORDERED = "lyric_stems", "lyrics_unordered"
INTERNAL = (*_PARTS, STEMS, UNORDERED)
# The stemmer of each language, by the name that both OpenSearch and Elasticsearch give it.
STEMMERS = {
    "ar": "arabic", "bg": "bulgarian", "bn": "bengali", "ca": "catalan", "cs": "czech", "da": "danish",
    "de": "german", "el": "greek", "en": "english", "es": "spanish", "et": "estonian", "eu": "basque",
    "fi": "finnish", "fr": "french", "ga": "irish", "gl": "galician", "hi": "hindi", "hu": "hungarian",
    "hy": "armenian", "id": "indonesian", "it": "italian", "lt": "lithuanian", "lv": "latvian",
    "nb": "norwegian", "nl": "dutch", "nn": "light_nynorsk", "no": "norwegian", "pt": "portuguese",
    "ro": "romanian", "ru": "russian", "sv": "swedish", "tr": "turkish",
}  # fmt: skip
# Japanese, Korean and Thai join words that the usual tokenizer leaves joined.
STEMMED_LANGUAGES = (*STEMMERS, "ja", "ko", "th")
# A catalogue's columns are attached to a song under the first name, and indexed under the second.
CATALOGUE, COLUMNS = "catalogue", "catalogue_columns"
# What `lyrics genre --save` attaches, and the field that it fills.
ESTIMATED_GENRES = "estimated_genres"
# The fields that a column of the same name fills.
OVERRIDABLE = ("title", "composer", "artist", "year", "genres", "tags", "raga", "tala")
# Words of queries and of printed hits.
_RESERVED = ("score", "match", "count", "melody", "similar", "not", "where", COLUMNS, *INTERNAL)

# Valid in SQL whether or not a reader of theirs is installed.
STANDARD_SOURCES = ("midi", "musicxml", "abc", "kern", "mei", "sheet", "audio", "mp3", "bandish", "lyrics")


class VectorDialect(StrEnum):
    """How a cluster finds nearest neighbours."""

    KNN_PLUGIN = "knn_vector"
    ELASTICSEARCH = "dense_vector"
    SCRIPT = "script"


@dataclass(frozen=True)
class Field:
    """Something a query can name. Its value is in the document under `path`, as given.

    Strings (types `keyword`, `key` and `text`) are indexed again under `folded`, whole but without
    case or accents, and `text` also under `words`. A `long` text has only `words`: it can be
    searched and tested for null, but not compared, sorted or grouped. A `multiple` field holds a list.
    A `column` comes from a catalogue, and is indexed as every type, so that its own can change.
    A keyword with many spellings is stored and sought in its `canonical` one.
    """

    name: str
    type: FeatureType
    description: str
    aliases: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    dimensions: int = 0
    long: bool = False
    multiple: bool = False
    column: bool = False
    canonical: Callable[[str], str] | None = None

    @property
    def path(self) -> str:
        """Where the value is."""
        if self.column:
            return f"{COLUMNS}.{self.name}" + ("" if self.type == "text" else f".{self.type}")
        return f"{VECTORS}.{self.name}" if self.type == "vector" else self.name

    @property
    def folded(self) -> str:
        """Where the whole string is, in lower case and without accents."""
        return f"{self.path}.folded"

    @property
    def words(self) -> str:
        """Where the words are, in lower case and without accents."""
        return self.path if self.long else f"{self.path}.words"


CORE_FIELDS = (
    Field("id", "keyword", "The song's id."),
    Field("title", "text", "The title, or else the file's name.", aliases=("name",)),
    Field("path", "text", "Where the file was when it was last indexed."),
    Field("file_name", "text", "The file's name, without its folders.", aliases=("file",)),
    Field("collection", "keyword", "The collection's name: by default the indexed folder's."),
    Field("lyrics", "text", "The words of all verses.", long=True),
    Field(
        "details", "text", "Other metadata, such as notes and origin, and a catalogue's columns.", long=True
    ),
)


class Derived(NamedTuple):
    """A field that is worked out from a song and what is attached to it. None or an empty list is null."""

    field: Field
    compute: Callable[[Song, Mapping[str, Any]], Any]
    version: int = 1


def year_in(text: str) -> int | None:
    """Return the first year in a text such as "1724", "c. 1724" or "25/12/1724"."""
    found = re.search(r"(?<![0-9])[12][0-9]{3}(?![0-9])|^[1-9][0-9]{2}$", text)
    return int(found[0]) if found else None


def _stated(song: Song, attached: Mapping[str, Any], name: str) -> str:
    own = song.metadata.get(name) or song.metadata.get(name.removesuffix("s"), "")
    return str(attached.get(CATALOGUE, {}).get(name, own))


def _listed(song: Song, attached: Mapping[str, Any], name: str) -> list[str]:
    parts = (part.strip() for part in re.split(r"[;,|\n]", _stated(song, attached, name)))
    return list(dict.fromkeys(part[:MAX_KEYWORD_CHARACTERS] for part in parts if part))


def _spelled(name: str, description: str, alias: str, canonical: Callable[[str], str]) -> Derived:
    def compute(song: Song, attached: Mapping[str, Any]) -> str | None:
        stated = _stated(song, attached, name)[:MAX_KEYWORD_CHARACTERS].strip()
        return canonical(stated) if stated else None

    return Derived(Field(name, "keyword", description, (alias,), canonical=canonical), compute)


def _analysed(field: Field, part: Callable[[Meaning], Any]) -> Derived:
    return Derived(
        field, lambda song, attached: part(found) if (found := meaning_of(song, attached)) else None
    )


SENTIMENT = Field(
    "sentiment",
    "number",
    "The mean mood of the lyrics' lines, from -1 to 1. Needs `lyrics analyze`.",
    ("lyricalsemanticintent",),
)
LYRICS_VECTOR = Field(
    "lyrics_vector",
    "vector",
    "What the lyrics mean. Needs `lyrics analyze`.",
    dimensions=MAX_MEANING_DIMENSIONS,
)
LYRICS_MODEL = Field("lyrics_model", "keyword", "The model that analysed the lyrics, if one has.")

DERIVED = (
    Derived(
        Field("year", "integer", "The year, from a catalogue or else the file."),
        lambda song, attached: year_in(_stated(song, attached, "year")),
    ),
    Derived(
        Field(
            "genres", "keyword", "The genres, from a catalogue or else the file.", ("genre",), multiple=True
        ),
        lambda song, attached: _listed(song, attached, "genres"),
    ),
    Derived(
        Field("tags", "keyword", "The tags, from a catalogue or else the file.", ("tag",), multiple=True),
        lambda song, attached: _listed(song, attached, "tags"),
    ),
    Derived(
        Field(ESTIMATED_GENRES, "keyword", "What `lyrics genre --save` estimated.", multiple=True),
        lambda _, attached: attached.get(ESTIMATED_GENRES),
    ),
    _spelled("raga", "The raga, from a catalogue or else the file, in any spelling.", "raag", canonical_name),
    _spelled("tala", "The tala, from a catalogue or else the file, in any spelling.", "taal", canonical_tala),
    _analysed(SENTIMENT, lambda found: found.sentiment),
    _analysed(LYRICS_VECTOR, lambda found: padded(found.vector)),
    _analysed(LYRICS_MODEL, lambda found: found.model),
)


def squeeze(name: str) -> str:
    """Reduce a field's name to what matters in a query: no case, spaces or underscores."""
    return name.lower().replace("_", "").replace(" ", "")


@dataclass(frozen=True)
class Schema:
    """The fields and sources that queries can name."""

    fields: tuple[Field, ...]
    sources: tuple[str, ...]

    @classmethod
    def of(cls, features: Iterable[Feature], sources: Iterable[str]) -> "Schema":
        """Add a field for each feature to the core ones."""
        declared = (Field(f.name, f.type, f.description, f.aliases, f.values, f.dimensions) for f in features)
        fields = (*CORE_FIELDS, *declared, *(derived.field for derived in DERIVED))
        owners = {squeeze(name): name for name in (*INTERNAL, COLUMNS)}
        for field in fields:
            for name in map(squeeze, (field.name, *field.aliases)):
                if name in owners:
                    raise PluginError(
                        f"The feature '{field.name}' takes a name of '{owners[name]}'. Rename it."
                    )
                owners[name] = field.name
        return cls(fields, tuple(sources))

    @cached_property
    def _by_name(self) -> dict[str, Field]:
        return {squeeze(name): field for field in self.fields for name in (*field.aliases, field.name)}

    def find(self, name: str) -> Field | None:
        """Return the field with this name or alias, however it is written."""
        return self._by_name.get(squeeze(name))


@cache
def installed_schema() -> Schema:
    """Return the schema of the installed plugins."""
    registry = installed()
    sources = dict.fromkeys((*STANDARD_SOURCES, *(reader.source for reader in registry.readers)))
    return Schema.of(registry.features.values(), sources)


@lru_cache(maxsize=1024)
def column_name(name: str) -> str:
    """Return the field that a catalogue's column fills. It never takes a computed field's name."""
    field = installed_schema().find(name)
    if field and field.name in OVERRIDABLE:
        return field.name
    if field or name[0].isdigit() or squeeze(name) in map(squeeze, _RESERVED):
        return column_name(f"{CATALOGUE}_{name}")
    return name


@lru_cache(maxsize=8)
def schema_with(columns: tuple[tuple[str, FeatureType], ...]) -> Schema:
    """Return the installed schema with a database's own columns, given by name and type."""
    schema = installed_schema()
    own = (Field(name, kind, "A catalogue's column.", column=True) for name, kind in columns)
    return Schema((*schema.fields, *(field for field in own if not schema.find(field.name))), schema.sources)
