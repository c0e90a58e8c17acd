"""`Library.ragas`. What a call does not need, it does not import."""

from modulo7.cluster.database import Database
from modulo7.errors import UsageError
from modulo7.music.raga_names import name_key, nearest_name
from modulo7.ragas.repertoire import Repertoire
from modulo7.ragas.store import RagaStore


class Ragas:
    """The catalogue's ragas, and those of one database's compositions."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.store = RagaStore(database)

    def repertoires(self) -> list[Repertoire]:
        """Return every known raga with its compositions, in order of name. The database need not exist."""
        return self.store.repertoires()

    def find(self, name: str) -> Repertoire:
        """Return a raga by any spelling of any of its names."""
        known, key = self.repertoires(), name_key(name)
        if found := next((one for one in known if name_key(one.raga.name) == key), None):
            return found
        nearest = nearest_name(name, (one.raga.name for one in known))
        advice = f"Did you mean '{nearest}'?" if nearest else "`modulo7 raga list` names them all."
        raise UsageError(f"There is no raga {name[:100]!r}. {advice}")
