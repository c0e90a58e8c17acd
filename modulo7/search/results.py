"""What a query returns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, overload


@dataclass(frozen=True)
class Match:
    """Where a tune was found.

    Attributes:
        voice: The voice's name.
        bars: The first and last bar, as the score numbers them. None if the song has no bars.
        onsets: The onsets of the first and last note, in quarter notes.
        notes: The onset and MIDI pitch of each note of the passage.
    """

    voice: str
    bars: tuple[int, int] | None
    onsets: tuple[float, float]
    notes: tuple[tuple[float, int], ...] = field(default=(), repr=False)

    def __str__(self) -> str:
        first, last = self.bars or self.onsets
        unit = "bar" if self.bars else "quarter"
        return f"voice {self.voice}, {unit}" + (f" {first:g}" if first == last else f"s {first:g}-{last:g}")


@dataclass(frozen=True)
class Highlight:
    """A line of the lyrics that a query matched. It is plain text, to be escaped like any other.

    Attributes:
        line: Its number in the lyrics, from 1.
        text: The whole line.
        spans: The start and end of each match, in code points, so that `text[start:end]` is the match.
    """

    line: int
    text: str
    spans: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Hit:
    """A song that was found, or one group of a `group by`.

    Attributes:
        id: The song's id.
        title: Its title.
        path: Its file.
        score: Higher is better. None where the query does not rank.
        fields: Every scalar feature and catalogue column that is defined for the song.
        match: Where the tune is, for a melodic query.
        matches: Every occurrence in order of time, if that was asked for.
        highlights: The lines of the lyrics that hold the query's words.
    """

    id: str
    title: str
    path: str
    score: float | None
    fields: dict[str, Any] = field(repr=False)
    match: Match | None = None
    matches: tuple[Match, ...] = ()
    highlights: tuple[Highlight, ...] = ()


@dataclass(frozen=True)
class Results(Sequence[Hit]):
    """Hits, best first.

    Attributes:
        hits: The hits that were asked for.
        total: How many songs match, which may be more.
        exhaustive: False if only a shortlist was scored, so that `total` is a lower bound.
        reading: How the input was understood, where that may be in doubt.
        kind: Whether they are "songs", "ragas", or "hits" of both kinds.
    """

    hits: Sequence[Hit]
    total: int
    exhaustive: bool = True
    reading: str | None = None
    kind: str = "songs"

    def __len__(self) -> int:
        return len(self.hits)

    @overload
    def __getitem__(self, place: int) -> Hit: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[Hit]: ...
    def __getitem__(self, place: int | slice) -> Hit | Sequence[Hit]:
        return self.hits[place]


class Stream(NamedTuple):
    """The answer to a SQL query, whose hits are fetched as they are consumed.

    Attributes:
        total: How many songs, or groups, there are.
        hits: Those within the query's limit.
        kind: Whether it lists songs, ragas or groups, or only counts.
        columns: The fields that the query names.
        reading: How a tune in the query was understood.
        catalogue_columns: Looks up the columns that its songs may have beside the installed fields.
    """

    total: int
    hits: Iterator[Hit]
    kind: str = "songs"
    columns: tuple[str, ...] = ()
    reading: str | None = None
    catalogue_columns: Callable[[], Iterable[str]] = tuple
