"""From a song to its checked document."""

from base64 import b64encode
from functools import cache
from pathlib import PurePath
from typing import Annotated, Any, Literal

import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from modulo7 import schema
from modulo7.errors import PluginError
from modulo7.indexer.origin import digest
from modulo7.mappings.vectors import stored_vector
from modulo7.matching.cells import cell_of, centres
from modulo7.matching.lines import Lines
from modulo7.matching.views import VIEWS
from modulo7.music import Song
from modulo7.music.packing import pack
from modulo7.plugins.features.values import compute
from modulo7.plugins.registry import installed

_TYPES = {"number": float, "integer": Annotated[int, Field(ge=-(2**63), lt=2**63)], "boolean": bool}
_CONFIG = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, protected_namespaces=())


class Provenance(BaseModel):
    """Everything in a document that cannot be worked out from the song.

    `site` tells a deleted file from an unmounted one. `attached` is what was added after reading, by kind.
    """

    model_config = _CONFIG

    id: str
    collection: str
    root: str
    whole_folder: bool
    file: str
    stamp: str
    site: str = ""
    attached: dict[str, Any] = Field(default_factory=dict)


def _annotation(field: schema.Field) -> Any:
    if field.type == "vector":
        return Annotated[
            list[float], Field(strict=False, min_length=field.dimensions, max_length=field.dimensions)
        ]
    if field.multiple:
        return list[str]
    return Literal[field.values] if field.values else _TYPES.get(field.type, str)


@cache
def _model() -> type[BaseModel]:
    # Numbered attributes keep a feature's name from clashing with pydantic's own.
    fields: dict[str, Any] = {
        f"field_{place}": (_annotation(field), Field(default=None, alias=field.name))
        for place, field in enumerate(schema.installed_schema().fields)
    }
    return create_model("Document", __config__=_CONFIG, **fields)


@cache
def _short_strings() -> list[str]:
    fields = (field for field in schema.installed_schema().fields if not (field.long or field.multiple))
    return [field.name for field in fields if field.type in ("keyword", "text") and field.name != "path"]


@cache
def _vectors() -> list[str]:
    return [field.name for field in schema.installed_schema().fields if field.type == "vector"]


def _column_parts(catalogue: dict[str, Any]) -> dict[str, Any]:
    """Return the parts of a document that hold the columns which fill no standard field."""
    own = {name: value for name, value in catalogue.items() if name not in schema.OVERRIDABLE}
    kinds = {int: "integer", float: "number"}
    types = {f"{name}:{kinds.get(type(value), 'text')}": True for name, value in own.items()}
    own |= {
        name: text[: schema.MAX_KEYWORD_CHARACTERS] for name, text in own.items() if isinstance(text, str)
    }
    return {schema.COLUMNS: own, schema.COLUMN_TYPES: types} if own else {}


def _lyric_parts(song: Song, language: str | None) -> dict[str, Any]:
    parts: dict[str, Any] = {}
    if song.lyrics and language in schema.STEMMED_LANGUAGES:
        parts[schema.STEMS] = {language: song.lyrics}
    if song.metadata.get("lyrics_form") == "bag of words":
        parts[schema.UNORDERED] = True
    return parts


def _check(values: dict[str, Any]) -> None:
    try:
        _model().model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise PluginError(
            f"'{problem['loc'][0]}' cannot be {problem['input']!r:.60}: {problem['msg']}"
        ) from error


def build_document(song: Song, provenance: Provenance, dialect: schema.VectorDialect) -> tuple[bytes, str]:
    """Return a song's document as JSON, and a digest that changes only when the song does."""
    features = installed().features
    # Named again, since a plugin installed after the catalogue may have taken a column's name.
    catalogue = {schema.column_name(n): v for n, v in provenance.attached.get(schema.CATALOGUE, {}).items()}
    overrides = {name: catalogue[name] for name in ("title", "composer", "artist") if name in catalogue}
    remarks = (str(value) for name, value in catalogue.items() if name not in overrides)
    texts = {
        "title": song.title,
        "path": song.path,
        "file_name": PurePath(song.path).name,
        "lyrics": song.lyrics,
        "details": "\n".join([*song.metadata.values(), *remarks]),
    }
    values: dict[str, Any] = {"id": provenance.id, "collection": provenance.collection}
    values |= {name: text for name, text in texts.items() if text} | compute(song, features.values())
    derived = {field.name: work_out(song, provenance.attached) for field, work_out, _ in schema.DERIVED}
    values |= overrides | {name: value for name, value in derived.items() if value not in (None, [])}
    _check(values)
    for name in _short_strings():
        # A longer one would not be indexed at all, and so would look absent.
        if name in values:
            values[name] = values[name][: schema.MAX_KEYWORD_CHARACTERS]
    vectors = [name for name in _vectors() if name in values]
    packed, lines = pack(song), Lines.of(song)
    song_digest = digest(packed)
    in_cells = [name for name in vectors if dialect is schema.VectorDialect.SCRIPT and name in centres()]
    document: dict[str, Any] = {
        schema.CELLS: [cell_of(name, values[name]) for name in in_cells],
        schema.VECTORS: {name: stored_vector(values.pop(name), dialect) for name in vectors},
        schema.ORIGIN: provenance.model_dump(exclude={"id", "collection"}) | {"digest": song_digest},
        schema.SONG: b64encode(packed).decode(),
    }
    document |= _lyric_parts(song, values.get("language"))
    if song.voices:
        document[schema.GRAMS] = {view.name: view.text(lines) for view in VIEWS}
        document[schema.LINES] = b64encode(lines.notes.tobytes()).decode()
        document[schema.SIZES] = lines.sizes[~lines.is_strand].tolist()
    return orjson.dumps(values | document | _column_parts(catalogue)), song_digest
