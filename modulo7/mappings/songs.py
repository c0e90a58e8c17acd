"""The settings and mappings of a database's index."""

from typing import Any

from modulo7.mappings.vectors import vector_mapping
from modulo7.matching.views import INTERVALS, VIEWS
from modulo7.schema import (
    CELLS,
    COLUMN_TYPES,
    COLUMNS,
    GRAMS,
    LINES,
    MAX_KEYWORD_CHARACTERS,
    ORIGIN,
    SIZES,
    SONG,
    STEMMED_LANGUAGES,
    STEMMERS,
    STEMS,
    VECTORS,
    Field,
    Schema,
    VectorDialect,
)

Json = dict[str, Any]

_NUMERIC_TYPES = {"number": "double", "integer": "long", "boolean": "boolean"}
_BEFORE_STEMMING = {
    "ar": ["lowercase", "arabic_normalization"],
    "bn": ["lowercase", "indic_normalization", "bengali_normalization"],
    "hi": ["lowercase", "indic_normalization", "hindi_normalization"],
    **{code: [f"lower_{code}"] for code in ("el", "ga", "tr")},
    **{code: ["cjk_width", "lowercase", "cjk_bigram"] for code in ("ja", "ko")},
}


def analysis() -> Json:
    """Return the settings that fold strings, and cut texts into words and lines into n-grams."""
    # Decomposed text, as in macOS file names, has combining accents, which asciifolding leaves.
    accents = {"type": "pattern_replace", "pattern": r"[\u0300-\u036f]", "replacement": ""}
    return {
        "char_filter": {
            "accents": accents,
            "apostrophes": {"type": "pattern_replace", "pattern": "['’ʼ`]", "replacement": ""},
            "separators": {"type": "pattern_replace", "pattern": "[_.:]", "replacement": " "},
        },
        "normalizer": {
            "folded": {"type": "custom", "char_filter": ["accents"], "filter": ["lowercase", "asciifolding"]}
        },
        "tokenizer": {
            view.name: {
                "type": "ngram",
                "min_gram": view.shortest,
                "max_gram": view.longest,
                "token_chars": ["letter"],
            }
            for view in VIEWS
        },
        "analyzer": {
            "words": {
                "type": "custom",
                "char_filter": ["accents", "apostrophes", "separators"],
                "tokenizer": "standard",
                "filter": ["lowercase", "asciifolding"],
            },
            **{f"grams_{view.name}": {"type": "custom", "tokenizer": view.name} for view in VIEWS},
        },
    }


def _stem_analyzer(code: str) -> Json:
    """Stop words stay, and accents go only after stemming, whose rules need them."""
    # An elided article, as in "l'amour", is a word of its own.
    apostrophes = "elisions" if code in ("ca", "fr", "it") else "apostrophes"
    stemmer = [f"stem_{code}"] if code in STEMMERS else []
    return {
        "type": "custom",
        "char_filter": [apostrophes, "separators"],
        "tokenizer": "thai" if code == "th" else "standard",
        "filter": [*_BEFORE_STEMMING.get(code, ["lowercase"]), *stemmer, "asciifolding"],
    }


def _analysis_with_stems() -> Json:
    settings = analysis()
    settings["char_filter"]["elisions"] = settings["char_filter"]["apostrophes"] | {"replacement": " "}
    settings["filter"] = {
        **{f"stem_{code}": {"type": "stemmer", "language": name} for code, name in STEMMERS.items()},
        **{f"lower_{code}": {"type": "lowercase", "language": STEMMERS[code]} for code in ("el", "ga", "tr")},
    }
    settings["analyzer"] |= {f"stems_{code}": _stem_analyzer(code) for code in STEMMED_LANGUAGES}
    return settings


def _stem_templates() -> list[Json]:
    """Map a language when a song first brings it, so that queries pay only for those in the database."""
    mapping = {"type": "text", "norms": False}
    return [
        {name: {"path_match": f"{STEMS}.{code}", "mapping": mapping | {"analyzer": name}}}
        for code in STEMMED_LANGUAGES
        for name in [f"stems_{code}"]
    ]


def scalar_mapping(field: Field) -> Json:
    """Return the mapping of any field but a vector."""
    if field.type in _NUMERIC_TYPES:
        return {"type": _NUMERIC_TYPES[field.type]}
    words = {"type": "text", "analyzer": "words"}
    if field.long:
        return words
    whole = {"type": "keyword", "ignore_above": MAX_KEYWORD_CHARACTERS}
    parts = {"folded": whole | {"normalizer": "folded"}} | ({"words": words} if field.type == "text" else {})
    return whole | {"fields": parts}


def _column_templates() -> list[Json]:
    """Map each column when a song first brings it, so that every writer declares its own, atomically.

    A key such as "plays:integer" under `COLUMN_TYPES` leaves the type in the mapping for queries to read.
    """
    column = scalar_mapping(Field("", "text", ""))
    for kind in ("integer", "number"):
        column["fields"][kind] = {"type": _NUMERIC_TYPES[kind], "ignore_malformed": True}
    mark = {"type": "boolean", "index": False, "doc_values": False}
    parts = {COLUMNS: column, COLUMN_TYPES: mark}
    return [{part: {"path_match": f"{part}.*", "mapping": mapping}} for part, mapping in parts.items()]


def _properties(schema: Schema, dialect: VectorDialect) -> Json:
    grams = {
        view.name: {
            "type": "text",
            "analyzer": f"grams_{view.name}",
            "search_analyzer": "whitespace",
            "index_options": "docs",
            "similarity": "passages" if view is INTERVALS else "BM25",
        }
        for view in VIEWS
    }
    vectors = {f.name: vector_mapping(f.dimensions, dialect) for f in schema.fields if f.type == "vector"}
    origin = {name: {"type": "keyword"} for name in ("root", "file", "stamp", "digest")}
    return {
        **{field.path: scalar_mapping(field) for field in schema.fields if field.type != "vector"},
        ORIGIN: {"properties": origin | {"whole_folder": {"type": "boolean"}}},
        COLUMNS: {"type": "object", "dynamic": True},
        COLUMN_TYPES: {"type": "object", "dynamic": True},
        STEMS: {"type": "object", "dynamic": True},
        GRAMS: {"properties": grams},
        VECTORS: {"properties": vectors},
        CELLS: {"type": "keyword", "doc_values": False},
        LINES: {"type": "binary", "doc_values": True},
        SIZES: {"type": "integer"},
        SONG: {"type": "binary"},
    }


def _distribution(shards: int | None, replicas: int | None) -> Json:
    """Return the settings that spread an index over nodes. The default is a replica if there is room."""
    return {
        "index.number_of_shards": shards or 1,
        **(
            {"index.auto_expand_replicas": "0-1"}
            if replicas is None
            else {"index.number_of_replicas": replicas}
        ),
    }


def index_body(
    schema: Schema, dialect: VectorDialect, shards: int | None = None, replicas: int | None = None
) -> Json:
    """Return the body that creates an index of songs."""
    settings = {
        **_distribution(shards, replicas),
        "index.max_ngram_diff": max(view.longest - view.shortest for view in VIEWS),
        # Every job that writes refreshes when it ends.
        "index.refresh_interval": "15s",
        # A column takes up to eight.
        "index.mapping.total_fields.limit": 2_000,
        "analysis": _analysis_with_stems(),
        # A long piece has an n-gram by chance more often. This discounts it by about the logarithm of
        # its length, so that it neither crowds out short tunes nor hides a theme that it holds.
        "similarity": {"passages": {"type": "BM25", "k1": 0.1, "b": 1}},
        **({"index.knn": True} if dialect is VectorDialect.KNN_PLUGIN else {}),
    }
    # What only serves search is made again from the packed song, so it need not be kept as sent.
    mappings = {
        "dynamic": False,
        "date_detection": False,
        "dynamic_templates": [*_column_templates(), *_stem_templates()],
        "_source": {"excludes": [COLUMN_TYPES, GRAMS, VECTORS, CELLS, LINES, SIZES]},
        "properties": _properties(schema, dialect),
    }
    return {"settings": settings, "mappings": mappings}
