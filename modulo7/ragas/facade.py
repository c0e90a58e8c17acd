"""`Library.ragas`. What a call does not need, it does not import."""

from typing import TYPE_CHECKING

from modulo7.cluster.database import Database
from modulo7.errors import UsageError
from modulo7.music.raga_names import nearest_name
from modulo7.query_translator.ragas import parse_raga_condition
from modulo7.query_translator.tree import Select
from modulo7.ragas.queries import select_ragas
from modulo7.ragas.repertoire import Repertoire
from modulo7.ragas.store import RagaStore
from modulo7.search.documents import stored_song
from modulo7.search.results import Results
from modulo7.search.shortlist import checked_limit

if TYPE_CHECKING:
    from modulo7.ragas.answers import Music, Report


class Ragas:
    """The catalogue's ragas, and those of one database's compositions."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.store = RagaStore(database)

    def repertoires(self) -> list[Repertoire]:
        """Return every known raga with its compositions, in order of name. The database need not exist."""
        return self.store.repertoires()

    def where(self, condition: str | None = None, *, limit: int | None = None) -> Results:
        """Return the ragas that meet a SQL condition, such as "thaat = kafi", in order of name."""
        where = parse_raga_condition(condition) if condition and condition.strip() else None
        select = Select(ragas=True, where=where, limit=None if limit is None else checked_limit(limit))
        stream = select_ragas(self.store, select)
        return Results(list(stream.hits), stream.total, kind=stream.kind)

    def find(self, name: str) -> Repertoire:
        """Return a raga by any spelling of any of its names."""
        if found := self.store.named(name):
            return found
        nearest = nearest_name(name, (one.raga.name for one in self.repertoires()))
        advice = f"Did you mean '{nearest}'?" if nearest else "`modulo7 raga list` names them all."
        raise UsageError(f"There is no raga {name[:100]!r}. {advice}")

    def similar(self, name: str, by: str | None = None, *, limit: int = 10) -> Results:
        """Find the ragas most like one. Each hit's fields say what it `shares` and how it `differs`."""
        from modulo7.ragas import answers, methods

        method, wanted, known = methods.method_named(by), self.find(name), self.repertoires()
        return answers.similar(
            wanted, known, method.similarities(known)[known.index(wanted)], method.name, limit
        )

    def identify(
        self, music: "Music", dialect: str | None = None, *, sa: str | int | None = None, limit: int = 10
    ) -> Results:
        """Rank the known ragas by the chance that some music is in each.

        Args:
            music: Sargam, a stored song's id, a `Song`, or the `Path` of a file, whose first song is taken.
            dialect: The sargam's dialect, where that is in doubt.
            sa: Sa in MIDI or staff notation, such as "D", "C#4" or 61. The default is to find it.
            limit: The most ragas to return.
        """
        from modulo7.ragas import answers

        given = answers.given(music, dialect, lambda song_id: stored_song(self._database, song_id))
        return answers.identify(given, self.repertoires(), sa, limit)

    def check(
        self,
        music: "Music",
        raga: str | None = None,
        *,
        dialect: str | None = None,
        sa: str | int | None = None,
    ) -> "Report":
        """Find what is foreign to a raga, by default the composition's own. The rest is as in `identify`."""
        from modulo7.ragas import answers

        given = answers.given(music, dialect, lambda song_id: stored_song(self._database, song_id))
        filed = (one.raga.name for one in self.repertoires() if any(c.id == music for c in one.compositions))
        if not (name := raga or next(filed, None) or (given.song and given.song.metadata.get("raga"))):
            raise UsageError("The music names no raga. Give one with --raga; `raga identify` suggests some.")
        return answers.check(given, self.find(name), sa)
