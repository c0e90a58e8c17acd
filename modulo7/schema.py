"""What a song's document holds: the names that mappings, queries and the indexer agree on."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property

from modulo7.errors import PluginError
from modulo7.plugins.contracts import Feature, FeatureType
from modulo7.plugins.registry import installed

FORMAT_VERSION = 1
MAX_KEYWORD_CHARACTERS = 2_000

# The parts of a document that queries cannot name. No feature can clash with them: see `Schema.of`.
INTERNAL = ("indexed_from", "grams", "vectors", "lines", "line_sizes", "packed_song")
ORIGIN, GRAMS, VECTORS, LINES, SIZES, SONG = INTERNAL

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
    searched and tested for null, but not compared, sorted or grouped.
    """

    name: str
    type: FeatureType
    description: str
    aliases: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    dimensions: int = 0
    long: bool = False

    @property
    def path(self) -> str:
        """Where the value is."""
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
    Field("details", "text", "The source's other metadata, such as notes and origin.", long=True),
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
        fields = (*CORE_FIELDS, *declared)
        owners = {squeeze(name): name for name in INTERNAL}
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
