"""A database's two indexes of ragas: documents that can always be made again, and trained vectors.

They bear a mark of their own, so they are neither databases nor successors of the songs' index.
"""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from modulo7.cluster.connection import Connection, Json, RefusedError
from modulo7.cluster.generations import marks
from modulo7.cluster.songs import SongIndex, Write, hits_of
from modulo7.errors import ClusterError, UsageError
from modulo7.mappings.ragas import ragas_body, trained_body
from modulo7.mappings.vectors import stored_vector
from modulo7.query_translator.vectors import nearest
from modulo7.raga_schema import EMBEDDING
from modulo7.schema import VECTORS, VectorDialect

RAGA_MARK = "modulo7_ragas"


class Embedding(NamedTuple):
    """What one method learnt of the raga whose `name_key` is `key`."""

    key: str
    name: str
    method: str
    metadata: Json
    vector: NDArray[np.float32]


def digest(value: Any) -> str:
    """Return a short text that changes whenever some JSON does."""
    return sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]


class SideIndex:
    """An index that belongs to a database and holds no songs."""

    def __init__(self, connection: Connection, alias: str) -> None:
        self._connection, self._name = connection, f"{alias}.1"
        self.documents = SongIndex(connection, alias)

    def _mark(self) -> Json | None:
        return marks(self._connection, self._name, RAGA_MARK).get(self._name)

    def _create(self, body: Json, mark: Json) -> None:
        body["mappings"]["_meta"] = {RAGA_MARK: mark}
        try:
            self._connection.request("PUT", f"/{self._name}", body | {"aliases": {self.documents.name: {}}})
        except RefusedError as refusal:
            if refusal.kind != "resource_already_exists_exception":
                raise

    def _write(self, writes: Sequence[Write]) -> None:
        for name, reason in self.documents.write(writes).items():
            raise ClusterError(f"OpenSearch refused to store {name[:100]!r}: {reason}")
        self.documents.refresh()

    def drop(self) -> bool:
        """Delete the index, and tell whether there was one."""
        if found := self._mark() is not None:
            self._connection.request("DELETE", f"/{self._name}", ignore_unavailable="true")
        return found


class RagaIndex(SideIndex):
    """A document for each raga."""

    def hold(self, documents: Sequence[Json]) -> None:
        """Make these the only documents, unless they are already."""
        body, mark = ragas_body(), self._mark()
        wanted = {"layout": digest(body), "content": digest(documents)}
        if mark == wanted:
            return
        unfinished = wanted | {"content": ""}
        if mark and mark["layout"] == wanted["layout"]:
            self._set_mark(unfinished)
        else:
            self.drop()
            self._create(body, unfinished)
        writes = {hit["_id"]: Write(hit["_id"], None) for hit in self.documents.scan({"_source": False})}
        for document in documents:
            # A name may be longer than an id can be.
            place = digest(document["id"])
            writes[place] = Write(place, orjson.dumps(document))
        self._write(list(writes.values()))
        self._set_mark(wanted)

    def _set_mark(self, mark: Json) -> None:
        self._connection.request("PUT", f"/{self._name}/_mapping", {"_meta": {RAGA_MARK: mark}})


class TrainedIndex(SideIndex):
    """A document for each trained raga and method."""

    def put(self, embeddings: Sequence[Embedding]) -> None:
        """Store embeddings in the place of those of the same raga and method."""
        for one in embeddings:
            vector = one.vector
            if vector.shape != (EMBEDDING.dimensions,) or not (np.isfinite(vector).all() and vector.any()):
                raise UsageError(
                    f"The embedding of {one.name} must be {EMBEDDING.dimensions:,} finite numbers, not all 0."
                )
        if not embeddings:
            return
        if (mark := self._mark()) is None:
            mark = {"dialect": self._connection.vector_dialect().value}
            self._create(trained_body(VectorDialect(mark["dialect"])), mark)
        self._write([_as_write(one, VectorDialect(mark["dialect"])) for one in embeddings])

    def all(self) -> list[Embedding]:
        """Return every embedding, exactly as it was stored."""
        stored = (hit["_source"] for hit in self.documents.scan({})) if self._mark() else ()
        return list(map(_as_embedding, stored))

    def nearest(self, method: str, vector: Sequence[float], count: int) -> list[tuple[str, float]]:
        """Return the names and cosines of the ragas nearest to a vector, nearest first."""
        if (mark := self._mark()) is None:
            return []
        where, dialect = {"term": {"method": method}}, VectorDialect(mark["dialect"])
        body = {"query": nearest(EMBEDDING, [vector], count, where, dialect), "size": count}
        hits = hits_of(self.documents.search(body | {"_source": ["name"]}))
        return [(hit["_source"]["name"], 2 * hit["_score"] - 1) for hit in hits]


def _as_write(one: Embedding, dialect: VectorDialect) -> Write:
    place = digest([one.key, one.method])
    document = {"id": place, **one._asdict()}
    document["packed"] = b64encode(document.pop("vector").astype("<f4").tobytes()).decode()
    document[VECTORS] = {EMBEDDING.name: stored_vector(one.vector.tolist(), dialect)}
    return Write(place, orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY))


def _as_embedding(stored: Json) -> Embedding:
    vector = np.frombuffer(b64decode(stored["packed"]), "<f4")
    return Embedding(stored["key"], stored["name"], stored["method"], stored["metadata"], vector)
