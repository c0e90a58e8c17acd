"""A database's saved searches, charts and dashboards, made from its fields."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from modulo7.mappings.dashboards_objects import (
    Chart,
    Json,
    dashboard,
    index_pattern,
    saved_search,
    visualization,
)
from modulo7.raga_schema import RAGA_SCHEMA, SEARCH_ONLY
from modulo7.schema import INTERNAL, Field, Schema

_SONG_COLUMNS = ("title", "composer", "artist", "key", "time_signature", "source", "file_name")
_RAGA_COLUMNS = ("title", "thaat", "aroha", "avaroha", "vadi", "samvadi", "prahar", "compositions")
_COLLECTION = (
    *("source", "key", "time_signature", "composer", "artist", "collection", "scale", "tempo"),
    *("num_voices", "year", "language", "genres", "raga", "tala"),
)
_MOODS = {"happiness_index": "Happiest", "sadness_index": "Saddest", "power_index": "Most powerful"}
_RAGA_CHARTS = ("thaat", "jati", "prahar", "vadi", "samvadi", "note_count")
# These have another value in nearly every song.
_IDENTIFIERS = ("id", "title", "path", "file_name", "track_id")
_INTERVALS = dict.fromkeys(_MOODS, 0.05) | {"sentiment": 0.1, "num_voices": 1, "prahar": 1, "note_count": 1}
_MOST_TERMS, _ROW = 24, 3


def chartable(schema: Schema) -> list[Field]:
    """Return the fields whose values can be counted."""
    fields = (field for field in schema.fields if field.type != "vector" and not field.long)
    return [field for field in fields if field.name not in _IDENTIFIERS]


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _terms(path: str) -> Json:
    return {"type": "terms", "params": {"field": path, "orderBy": "1", "order": "desc", "size": _MOST_TERMS}}


def _metric(kind: str, path: str, label: str) -> Json:
    return {"type": kind, "params": {"field": path, "customLabel": label}}


def _distribution(field: Field) -> Chart:
    if field.type in ("number", "integer"):
        interval = _INTERVALS.get(field.name, "auto")
        params: Json = {
            "field": field.path,
            "interval": interval,
            "min_doc_count": False,
            "extended_bounds": {},
        }
        return Chart(
            _label(field.name), field.description, "histogram", {"type": "histogram", "params": params}
        )
    # Bars that lack room lose their labels, so they suit only a few values.
    kind = "histogram" if field.type == "boolean" or 0 < len(field.values) <= 4 else "table"
    return Chart(_label(field.name), field.description, kind, _terms(field.path))


def _rows(panels: Iterable[Json]) -> list[Sequence[Json]]:
    shown = list(panels)
    return [shown[start : start + _ROW] for start in range(0, len(shown), _ROW)]


@dataclass(frozen=True)
class SavedObjects:
    """The saved objects of one database.

    Attributes:
        database: Its name.
        songs: The alias of its songs.
        ragas: The alias of its ragas.
        schema: The songs' fields.
        filled: The names of those that some song has. The others get no chart or column.
    """

    database: str
    songs: str
    ragas: str
    schema: Schema
    filled: Collection[str]

    def build(self, *, kibana: bool) -> list[Json]:
        """Return every object, after those it refers to. Kibana gets the data views and searches."""
        songs = index_pattern(self.songs, self.schema.fields, INTERNAL, kibana=kibana)
        # A raga's `phrase` exists only in queries.
        stored = (field for field in RAGA_SCHEMA.fields if field.name != "phrase")
        ragas = index_pattern(self.ragas, stored, (field.path for field in SEARCH_ONLY), kibana=kibana)
        searches = self._searches(songs, ragas)
        views = [songs, ragas, *searches.values()]
        return (
            views if kibana else [*views, *self._of_songs(songs, searches), *self._of_ragas(ragas, searches)]
        )

    def _title(self, text: str) -> str:
        return f"{text} ({self.database})"

    def _searches(self, songs: Json, ragas: Json) -> dict[str, Json]:
        def search(pattern: Json, title: str, columns: Iterable[str], by: str = "", having: str = "") -> Json:
            shown = [name for name in columns if pattern is ragas or name in self.filled]
            sort, query = (by, "desc") if by else ("title", "asc"), having and f"_exists_:{having}"
            name = title.lower().replace(" ", "-")
            return saved_search(pattern, name, self._title(title), shown, sort, query)

        moods = ("title", "composer", "key", *_MOODS)
        return {
            "songs": search(songs, "Songs", _SONG_COLUMNS),
            "lyrics": search(songs, "Lyrics", ("title", "language", "sentiment", "lyrics"), having="lyrics"),
            **{name: search(songs, title, moods, name, name) for name, title in _MOODS.items()},
            "ragas": search(ragas, "Ragas", _RAGA_COLUMNS),
        }

    def _chart(self, pattern: Json, name: str, chart: Chart) -> Json:
        return visualization(pattern, name, chart._replace(title=self._title(chart.title)))

    def _dashboard(self, title: str, description: str, rows: Iterable[Sequence[Json]]) -> Json:
        return dashboard(f"{self.songs}:{title.lower()}", self._title(f"Modulo7: {title}"), description, rows)

    def _of_songs(self, songs: Json, searches: dict[str, Json]) -> list[Json]:
        fields = (field for field in chartable(self.schema) if field.name in self.filled)
        charts = {field.name: self._chart(songs, field.name, _distribution(field)) for field in fields}
        means = []
        for group in (name for name in ("scale", "composer") if name in charts):
            for mood in (name for name in _MOODS if name in charts):
                mean = _metric("avg", mood, f"Mean {_label(mood).lower()}")
                chart = Chart(f"{_label(mood)} by {group}", "", "table", _terms(group), mean)
                means.append(self._chart(songs, f"{mood}-by-{group}", chart))
        rest = dict(charts)
        collection = _rows(rest.pop(name) for name in _COLLECTION if name in rest)
        moods = _rows(rest.pop(name) for name in (*_MOODS, "sentiment") if name in rest)
        moods += [*_rows(means), *([searches[name]] for name in _MOODS)]
        return [
            *charts.values(),
            *means,
            self._dashboard("Collection", "What the database holds.", [*collection, [searches["songs"]]]),
            self._dashboard("Moods", "The happiness, sadness and power indices.", moods),
            self._dashboard("Features", "Every other feature and catalogue column.", _rows(rest.values())),
        ]

    def _of_ragas(self, ragas: Json, searches: dict[str, Json]) -> list[Json]:
        fields = (field for field in RAGA_SCHEMA.fields if field.name in _RAGA_CHARTS)
        charts = [self._chart(ragas, field.name, _distribution(field)) for field in fields]
        if "raga" in self.filled:
            total = _metric("sum", "compositions", "Compositions")
            for name, title in (("title", "Compositions by raga"), ("thaat", "Compositions by thaat")):
                chart = Chart(title, "", "table", _terms(name), total)
                charts.append(self._chart(ragas, f"compositions-by-{name}", chart))
        rows = [*_rows(charts), [searches["ragas"]]]
        return [*charts, self._dashboard("Ragas", "The catalogue's ragas, and the database's own.", rows)]
