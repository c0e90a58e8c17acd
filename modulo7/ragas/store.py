"""What a database knows of ragas: its compositions, a document for each raga, and trained vectors."""

from modulo7.cluster.database import Database
from modulo7.ragas.compositions import as_composition, gathered
from modulo7.ragas.repertoire import Repertoire
from modulo7.schema import SONG
from modulo7.search.documents import as_song

_COMPOSITIONS = {"exists": {"field": "raga"}}


class RagaStore:
    """The ragas of one database, which need not exist."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._known: tuple[str, list[Repertoire]] | None = None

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

    def _load(self) -> tuple[str, list[Repertoire]]:
        stamp = self._stamp()
        if self._known is None or self._known[0] != stamp:
            body = {"query": _COMPOSITIONS, "_source": ["id", "path", "raga", SONG]}
            stored = (hit["_source"] for hit in self._database.songs.scan(body)) if stamp else ()
            named = [(song["raga"], as_composition(as_song(song), song["id"])) for song in stored]
            # Ids depend on the collection's name, which must not change what a seeded model learns.
            named.sort(key=lambda pair: (pair[1].title, pair[1].lines))
            self._known = stamp, gathered(named)
        return self._known

    def repertoires(self) -> list[Repertoire]:
        """Return every known raga with its compositions: the same list until they change."""
        return self._load()[1]
