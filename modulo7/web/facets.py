"""The fields that narrow a search: counting their values, and filtering by them."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from modulo7.cluster.songs import SongIndex
from modulo7.errors import UsageError, did_you_mean
from modulo7.plugins.registry import installed
from modulo7.query_translator.tree import Condition, OneOf, Value
from modulo7.query_translator.values import read_value, shown, why_not_a_value
from modulo7.schema import Field, Schema, installed_schema

Json = dict[str, Any]

_STANDARD = ("key", "time_signature", "composer", "source", "raga", "language")
_VALUES = 12


@cache
def facet_fields() -> tuple[Field, ...]:
    """Return the standard facets, and the keyword features of other packages' plugins."""
    from modulo7.plugins.features import PLUGINS

    own = {plugin.name for plugin in PLUGINS}
    added = (f.name for f in installed().features.values() if f.type == "keyword" and f.name not in own)
    return tuple(field for name in (*_STANDARD, *added) if (field := installed_schema().find(name)))


def conditions_of(filters: Iterable[str], schema: Schema) -> tuple[Condition, ...]:
    """Read `field:value` filters, which are never parsed as SQL. Values of one field are alternatives."""
    chosen: dict[Field, list[Value]] = {}
    for name, colon, text in (one.partition(":") for one in filters):
        field = schema.find(name)
        if not colon or not field or field.long or field.type == "vector":
            hint = did_you_mean(name[:100], (facet.name for facet in facet_fields())) if colon else ""
            raise UsageError(f"Expected a filter such as 'key:G major', but found {shown(name)}.{hint}")
        if (value := read_value(text, field, schema)) is None:
            raise UsageError(why_not_a_value(text, field, schema))
        chosen.setdefault(field, []).append(value)
    return tuple(OneOf(field, tuple(values)) for field, values in chosen.items())


def count_facets(songs: SongIndex, query: Json) -> dict[str, list[Json]]:
    """Count the commonest values of each facet among the songs that match."""
    terms = {field.name: {"terms": {"field": field.path, "size": _VALUES}} for field in facet_fields()}
    body = {"query": query, "size": 0, "track_total_hits": False, "aggs": terms}
    counted = songs.search(body, "aggregations")["aggregations"]
    return {
        name: [{"value": bucket["key"], "count": bucket["doc_count"]} for bucket in counted[name]["buckets"]]
        for name in terms
    }
