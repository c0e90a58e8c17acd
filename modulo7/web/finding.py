"""The page's one box: deciding what was typed, and answering with facets and the translated query."""

import re
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from modulo7.cluster.songs import SongIndex
from modulo7.errors import UsageError
from modulo7.music import Song
from modulo7.plugins.registry import installed
from modulo7.plugins.tunes import PREFERRED, Reading, read_tune
from modulo7.query_translator.search_box import parse_subject
from modulo7.query_translator.tree import And
from modulo7.ragas.queries import raga_body, search
from modulo7.search.conditions import filter_of
from modulo7.search.documents import as_match, as_song
from modulo7.search.humming import find_hum
from modulo7.search.meaning import find_by_meaning
from modulo7.search.melody import MelodyOptions, find_melody
from modulo7.search.results import Results
from modulo7.search.shortlist import without
from modulo7.search.similar import find_similar
from modulo7.web.facets import conditions_of, count_facets
from modulo7.web.service import Service
from modulo7.web.uploads import first_song, tune_in

Json = dict[str, Any]

_SQL = re.compile(r"\s*select(?![\w'’-])", re.IGNORECASE)
# Ranked searches count their facets over at least so many hits.
_RANKED = 100
_FEWEST_NOTES = 3


@dataclass(frozen=True)
class _Watched(SongIndex):
    """An index that keeps the searches it is sent, and may narrow them."""

    sent: list[Json] = field(default_factory=list)
    narrowing: list[Json] = field(default_factory=list)

    def search(self, body: Json, keep: str = "hits,aggregations") -> Json:
        if self.narrowing:
            body = body | {"query": {"bool": {"must": [body["query"]], "filter": self.narrowing}}}
        self.sent.append(body)
        return super().search(body, keep)


def looks_like_sql(text: str) -> bool:
    """Tell whether a text begins as a statement does."""
    return bool(_SQL.match(text))


def _tune(text: str) -> Reading | None:
    try:
        return read_tune(text)
    except UsageError:
        return None


class Finder:
    """Answers one request."""

    def __init__(self, service: Service, filters: Sequence[str], limit: int, offset: int) -> None:
        self._service, self._limit, self._offset = service, limit, offset
        self._stop = offset + limit
        self._depth = max(_RANKED, self._stop)
        service.database.state()
        self._schema = service.library.schema()
        self._filters = conditions_of(filters, self._schema)
        service.check_fields(And(self._filters))
        self._allowed = filter_of(service.database, None, *self._filters)
        self._database = copy(service.database)
        self._database.songs = self._index = _Watched(self._database.connection, self._database.songs.name)

    def typed(self, text: str, mode: str, notation: str | None = None) -> Json:
        """Answer what was typed, in a given mode or else the likeliest."""
        if not text.strip():
            return self._sql("select *") | {"mode": "browse"}
        is_sql = looks_like_sql(text)
        tune = None if is_sql else _tune(text)
        if mode == "auto":
            is_tune = notation or (tune and len(tune.pattern.pitches) >= _FEWEST_NOTES)
            mode = "sql" if is_sql else "melody" if is_tune else "text"
        if mode == "sql":
            found = self._sql(text)
        elif mode == "melody":
            found = self._melody(text, notation)
        else:
            found = self._meaning(text) if mode == "meaning" else self._text(text)
        plausible = {
            "text": True,
            "sql": is_sql,
            "melody": tune is not None,
            "meaning": mode == "text" and not (is_sql or tune) and self._has_meanings(),
        }
        return found | {
            "alternatives": [other for other, fits in plausible.items() if fits and other != mode]
        }

    def like(self, song_id: str, by: str | None) -> Json:
        """Find the songs most like a stored one."""
        song = as_song(self._service.document(song_id))
        return self._similar(song, f"“{song.title}”", by, song_id)

    def like_file(self, path: Path, by: str | None) -> Json:
        """Find the songs most like an uploaded one."""
        installed().measure(by)
        return self._similar(*self._service.reader.run(first_song, path), by)

    def tune_in_file(self, path: Path) -> Json:
        """Find an uploaded hum, or the opening of an uploaded score."""
        tune, label = self._service.reader.run(tune_in, path)
        if isinstance(tune, str):
            found = self._melody(tune, PREFERRED)
            return found | {"reading": f"{label}; {found['reading']}"}
        with self._service.heavy.taken():
            results = find_hum(self._database, tune, self._allowed, self._depth)
        pitches = [round(pitch) for pitch in tune.pitches.tolist()]
        return self._ranked(replace(results, reading=label), "melody") | {"tune": pitches}

    def _has_meanings(self) -> bool:
        body = {"query": {"exists": {"field": "lyrics_model"}}, "size": 0, "track_total_hits": 1}
        return bool(self._service.database.songs.search(body)["hits"]["total"]["value"])

    def _sql(self, query: str) -> Json:
        results = self._service.select(self._database, query, self._limit, self._offset, self._filters)
        found = self._complete(self._service.page(results), "sql")
        select = self._service.statement(query)
        return found | {"query": raga_body(select)} if select.ragas else found

    def _text(self, text: str) -> Json:
        if self._filters:
            self._index.narrowing.append(self._allowed)
        store = self._service.ragas.store
        results = search(self._database, store, self._service.text(text), self._schema, self._stop)
        return self._complete(self._service.page(results, self._offset), "text")

    def _meaning(self, text: str) -> Json:
        subject, conditions = parse_subject(self._service.text(text), self._schema)
        allowed = filter_of(self._service.database, None, conditions, *self._filters)
        with self._service.heavy.taken():
            return self._ranked(find_by_meaning(self._database, subject, allowed, self._depth), "meaning")

    def _melody(self, text: str, notation: str | None) -> Json:
        pattern = read_tune(text, notation).pattern
        with self._service.heavy.taken():
            results = find_melody(self._database, text, notation, self._allowed, self._depth, MelodyOptions())
        pitches = None if pattern.contour else [pitch for _, pitch in pattern.known]
        return self._ranked(results, "melody") | {"tune": pitches or None}

    def _similar(self, song: Song, label: str, by: str | None, song_id: str | None = None) -> Json:
        measure = installed().measure(by)
        allowed = without([song_id], self._allowed) if song_id else self._allowed
        # Locating a passage is slow, so it is done only for the page's hits.
        with self._service.heavy.taken():
            results = find_similar(
                self._database, song, replace(measure, locate=None), allowed, self._depth, song_id
            )
            hits = list(results.hits)
            if measure.locate:
                shown = hits[self._offset : self._stop]
                documents = self._database.songs.get([hit.id for hit in shown])
                for place, hit in enumerate(shown, self._offset):
                    if hit.id in documents and (
                        passage := measure.locate(song, other := as_song(documents[hit.id]))
                    ):
                        hits[place] = replace(hit, match=as_match(other, passage))
        return self._ranked(
            replace(results, hits=hits, reading=f"{label}, compared by {measure.name}"), "similar"
        )

    def _complete(self, page: Json, mode: str) -> Json:
        """Describe a search whose last request matches all its songs."""
        request = self._index.sent[-1] if self._index.sent else None
        return self._described(page, mode, request, request and request["query"])

    def _ranked(self, results: Results, mode: str) -> Json:
        """Describe a search whose request only proposed candidates."""
        request = next((body for body in self._index.sent if body.get("size")), None)
        page = self._service.page(results, self._offset, self._stop)
        return self._described(page, mode, request, {"terms": {"id": [hit.id for hit in results]}})

    def _described(self, page: Json, mode: str, request: Json | None, counted: Json | None) -> Json:
        facets = count_facets(self._service.database.songs, counted) if counted else {}
        return page | {"mode": mode, "alternatives": [], "tune": None, "facets": facets, "query": request}
