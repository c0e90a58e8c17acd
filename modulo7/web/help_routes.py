"""The routes that help to begin: suggestions, and what the database holds."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from fastapi import APIRouter, Response

from modulo7.cluster.songs import hits_of
from modulo7.music.pitch import pitch_name
from modulo7.plugins.registry import installed
from modulo7.query_translator.completion import Suggester
from modulo7.query_translator.words import split_words
from modulo7.ragas.methods import METHODS
from modulo7.web import models
from modulo7.web.errors import as_json
from modulo7.web.facets import count_facets, facet_fields
from modulo7.web.finding import looks_like_sql
from modulo7.web.parameters import Limit, Text
from modulo7.web.service import Service
from modulo7.web.uploads import MAX_UPLOAD_BYTES, known_suffixes

Json = dict[str, Any]

_MOST_WORDS, _EACH_BESIDE_TITLES, _EXAMPLE_NOTES = 12, 2, 10


def _completions(service: Service, text: str) -> Iterator[Json]:
    suggester = Suggester(
        service.library.schema(), list(installed().measures), lambda: [service.database.name]
    )
    begun, words = suggester.suggest(text)
    stem = text[: len(text) - len(begun)]
    stem += " " if stem[-1:] not in ("", " ", "(") else ""
    # The prompt's own commands mean nothing here.
    offered = (word for word in words if word not in ("help", "exit", "quit"))
    return ({"kind": "sql", "text": word, "q": f"{stem}{word} "} for word in offered)


def _names(service: Service, text: str, limit: int) -> Iterator[Json]:
    if not 0 < len(split_words(text)) <= _MOST_WORDS:
        return
    begun = text.strip().casefold()
    ragas = (one.raga for one in service.ragas.repertoires())
    named = (r.name for r in ragas if any(name.casefold().startswith(begun) for name in (r.name, *r.aliases)))
    for name in islice(named, _EACH_BESIDE_TITLES):
        yield {"kind": "raga", "text": name, "q": f"raga {name}"}
    for kind, most in (("composer", _EACH_BESIDE_TITLES), ("title", limit)):
        query = {"match_bool_prefix": {f"{kind}.words": {"query": text, "operator": "and"}}}
        body = {"query": query, "size": most, "collapse": {"field": kind}, "_source": [kind]}
        for hit in hits_of(service.database.songs.search(body, "hits.hits._source")):
            name = hit["_source"][kind]
            phrase = '"' + re.sub('["“”„«»]', " ", name) + '"'
            yield {"kind": kind, "text": name, "q": phrase if kind == "title" else f"{kind}:{phrase}"}


def _examples(service: Service) -> Iterator[tuple[str, str, str]]:
    """Yield queries that are made from the database's own songs, and so find something."""
    library = service.library
    for hit in library.sql("select * where key is not null order by id", limit=1):
        if words := " ".join(split_words(hit.title)[:4]):
            yield "A title", words, "text"
        pitches = library.song(hit.id).voices[0].melody.pitches[:_EXAMPLE_NOTES].tolist()
        if len(pitches) > 3:
            yield "A tune", " ".join(map(pitch_name, pitches)), "melody"
        key = hit.fields["key"]
        yield (
            f"The saddest songs in {key}",
            f"select * where key = '{key}' order by sadness_index desc",
            "sql",
        )
    for composer in count_facets(service.database.songs, {"match_all": {}})["composer"][:1]:
        if words := " ".join(split_words(composer["value"])):
            yield "A composer", f'composer:"{words}"', "text"
    yield "Songs by metre", "select count(*) group by time_signature", "sql"
    yield "A raga", "raga Yaman", "text"


def add_help_routes(api: APIRouter, service: Service) -> None:
    """Add the suggestions and the description of the database."""

    @api.get("/api/suggest", response_model=models.Suggestions)
    def suggest(q: Text = "", limit: Limit = 8) -> Response:
        """Complete a title, a composer, a raga or a SQL statement."""
        service.database.state()
        found = _completions(service, q) if looks_like_sql(q) else _names(service, q[:200], limit)
        return as_json({"suggestions": list(islice(found, limit))})

    @api.get("/api/about", response_model=models.About)
    def about() -> Response:
        """Describe the database, and what can be asked of it."""
        service.database.state()
        registry, fields = installed(), service.library.schema().fields
        return as_json(
            {
                "database": service.database.name,
                "songs": service.database.songs.count(),
                "fields": [{"name": f.name, "type": f.type, "description": f.description} for f in fields],
                "facets": [field.name for field in facet_fields()],
                "measures": [
                    {"name": m.name, "description": m.description} for m in registry.measures.values()
                ],
                "raga_methods": list(METHODS),
                "notations": [{"name": n.name, "example": n.example} for n in registry.notations.values()],
                "examples": [{"label": label, "q": q, "mode": mode} for label, q, mode in _examples(service)],
                "upload_suffixes": known_suffixes(),
                "max_upload_bytes": MAX_UPLOAD_BYTES,
            }
        )
