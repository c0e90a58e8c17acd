"""What a database knows of ragas: its compositions, a document for each raga, and trained vectors."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from modulo7.cluster.database import Database
from modulo7.cluster.ragas import Embedding
from modulo7.cluster.songs import MAX_WINDOW, SongIndex
from modulo7.music.raga_names import canonical_name, name_key
from modulo7.ragas.compositions import as_composition, gathered
from modulo7.ragas.documents import document
from modulo7.ragas.repertoire import Repertoire
from modulo7.schema import SONG
from modulo7.search.documents import as_song

_COMPOSITIONS = {"exists": {"field": "raga"}}


class Trained(NamedTuple):
    """A raga's flattened embeddings by method, and what was noted when each was trained."""

    embeddings: dict[str, NDArray[np.float32]]
    metadata: dict[str, Any]


class RagaStore:
    """The ragas of one database, which need not exist."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._known: tuple[str, list[Repertoire]] | None = None
        self._documents: tuple[list[Repertoire], list[dict[str, Any]]] | None = None

    def _stamp(self) -> str:
        """Return a text that changes whenever the compositions do. It is empty if there are none."""
        if not (self._database.may_exist() and (state := self._database.find())):
            return ""
        # Every write takes a higher sequence number than any before it, and a deletion lowers the count.
        latest = {"max": {"field": "_seq_no"}}
        body = {"query": _COMPOSITIONS, "size": 0, "track_total_hits": True, "aggs": {"latest": latest}}
        answer = self._database.songs.search(body)
        count = answer["hits"]["total"]["value"]
        if not count:
            return ""
        made = self._database.connection.request("GET", f"/{state.index}/_settings/index.uuid")
        uuid = made[state.index]["settings"]["index"]["uuid"]
        return f"{uuid} {count} {answer['aggregations']['latest']['value']}"

    def repertoires(self) -> list[Repertoire]:
        """Return every known raga with its compositions: the same list until they change."""
        stamp = self._stamp()
        if self._known is None or self._known[0] != stamp:
            body = {"query": _COMPOSITIONS, "_source": ["id", "path", "raga", SONG]}
            stored = (hit["_source"] for hit in self._database.songs.scan(body)) if stamp else ()
            named = [(song["raga"], as_composition(as_song(song), song["id"])) for song in stored]
            # Ids depend on the collection's name, which must not change what a seeded model learns.
            named.sort(key=lambda pair: (pair[1].title, pair[1].lines))
            self._known = stamp, gathered(named)
        return self._known[1]

    def named(self, name: str) -> Repertoire | None:
        """Return the raga that has this name, in any spelling."""
        key = name_key(name)
        return next((one for one in self.repertoires() if name_key(one.raga.name) == key), None)

    def documents(self) -> SongIndex:
        """Return the index of ragas, in step with the catalogue and the compositions."""
        known = self.repertoires()
        if self._documents is None or self._documents[0] is not known:
            self._documents = known, list(map(document, known))
        self._database.ragas.hold(self._documents[1])
        return self._database.ragas.documents

    def put_trained(
        self,
        embeddings: Mapping[str, Mapping[str, ArrayLike]],
        metadata: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        """Store vectors by raga and method, with a little JSON about each raga. Other vectors stay."""
        self._database.trained.put(
            [
                Embedding(
                    name_key(name),
                    canonical_name(name),
                    method,
                    dict((metadata or {}).get(name, {})),
                    np.asarray(vector, np.float32).ravel(),
                )
                for name, vectors in embeddings.items()
                for method, vector in vectors.items()
            ]
        )

    def trained(self) -> dict[str, Trained]:
        """Return every trained raga by name."""
        found: dict[str, Trained] = {}
        stored = self._database.trained.all() if self._database.may_exist() else []
        for one in sorted(stored, key=lambda one: (one.name, one.method)):
            raga = found.setdefault(one.name, Trained({}, {}))
            raga.embeddings[one.method] = one.vector
            raga.metadata.update(one.metadata)
        return found

    def nearest(self, method: str, vector: ArrayLike, count: int) -> list[tuple[str, float]]:
        """Return the names and cosines of the trained ragas nearest to a vector, nearest first."""
        return self._database.trained.nearest(method, np.ravel(vector).tolist(), min(count, MAX_WINDOW))
