"""What each file has said of each track, including the tracks that are not songs yet."""

from collections.abc import Mapping, Sequence

import orjson

from modulo7.cluster.connection import Json
from modulo7.cluster.ragas import SideIndex
from modulo7.cluster.songs import Write
from modulo7.errors import ClusterError


class TrackIndex(SideIndex):
    """Documents that are only ever fetched by id. The index is made when the first is stored."""

    def get(self, ids: Sequence[str]) -> dict[str, Json]:
        """Return the documents that exist, by id."""
        return self.documents.get(ids) if ids and self._mark() is not None else {}

    def put(self, documents: Mapping[str, Json]) -> None:
        """Store documents, and delete the empty ones."""
        if documents and self._mark() is None:
            settings = {"index.auto_expand_replicas": "0-1"}
            self._create({"settings": settings, "mappings": {"dynamic": False}}, {"holds": "tracks"})
        writes = [Write(name, orjson.dumps(body) if body else None) for name, body in documents.items()]
        for name, reason in self.documents.write(writes).items():
            raise ClusterError(f"OpenSearch refused to store {name}: {reason}")
