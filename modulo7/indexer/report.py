"""What an indexing run did."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Failure(NamedTuple):
    """A file, or a song in it, that was not indexed."""

    path: str
    reason: str


class Unmatched(NamedTuple):
    """A catalogue's row that was not attached: its line, what it names, and why."""

    line: int
    name: str
    reason: str


@dataclass
class IndexReport:
    """Counts of songs, except that `skipped` counts the files that are not music.

    `catalogued` counts the songs whose columns a catalogue changed, and `notes` say how it was read
    and which files could not be looked into.
    `waiting` counts the tracks that have labels, but as yet neither lyrics nor audio.
    """

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: int = 0
    failed: list[Failure] = field(default_factory=list)
    catalogued: int = 0
    unmatched: list[Unmatched] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    waiting: int = 0

    def __str__(self) -> str:
        catalogue = f" Songs catalogued: {self.catalogued:,}. Rows unmatched: {len(self.unmatched):,}."
        return (
            f"Songs: {self.added:,} added, {self.updated:,} updated, {self.unchanged:,} unchanged, "
            f"{self.removed:,} removed. Failures: {len(self.failed):,}. "
            f"Files skipped as not music: {self.skipped:,}."
            + (f" Tracks with labels but no lyrics or audio: {self.waiting:,}." if self.waiting else "")
        ) + (catalogue if self.catalogued or self.unmatched else "")


@dataclass(frozen=True)
class ReindexReport:
    """How many songs were rebuilt, and the features that could not be queried before."""

    songs: int
    filled: list[str]

    def __str__(self) -> str:
        return f"Songs: {self.songs:,} rebuilt. Features filled in: {', '.join(self.filled) or 'none'}."
