"""A database: one index of songs behind an alias."""

import time
from dataclasses import dataclass
from typing import Any

from modulo7.cluster.connection import Connection, Json, RefusedError
from modulo7.cluster.songs import SongIndex
from modulo7.errors import ClusterError, UsageError, did_you_mean
from modulo7.mappings import index_body
from modulo7.plugins.registry import installed
from modulo7.schema import FORMAT_VERSION, VectorDialect, installed_schema
from modulo7.settings import database_name

_PREFIX = "modulo7-"
_MARK = "modulo7"
# Long enough to spare a burst of queries their extra request, short enough to notice a rebuild.
_STATE_SECONDS = 1.0


class NoSuchDatabaseError(UsageError):
    """Nothing has been indexed under this name."""


@dataclass(frozen=True)
class State:
    """What an index records about itself.

    Attributes:
        index: The index's own name.
        format: The version of its stored format.
        dialect: How its vectors are mapped.
        features: The version of each feature that every one of its songs has been given.
    """

    index: str
    format: int
    dialect: VectorDialect
    features: dict[str, int]

    def as_meta(self) -> Json:
        """Return the mapping's `_meta`."""
        return {_MARK: {"format": self.format, "dialect": self.dialect.value, "features": self.features}}


def _marks(connection: Connection, pattern: str) -> dict[str, Json]:
    found = connection.request(
        "GET",
        f"/{pattern}/_mapping",
        filter_path=f"*.mappings._meta.{_MARK},error",
        ignore_unavailable="true",
    )
    if not isinstance(found, dict):
        raise ClusterError("The server at that URL is neither OpenSearch nor Elasticsearch.")
    return {index: body["mappings"]["_meta"][_MARK] for index, body in found.items()}


def database_names(connection: Connection) -> list[str]:
    """Return the names of the cluster's databases."""
    return sorted(
        {index.removeprefix(_PREFIX).partition(".")[0] for index in _marks(connection, f"{_PREFIX}*")}
    )


def feature_versions() -> dict[str, int]:
    """Return the version of each installed feature."""
    return {name: feature.version for name, feature in installed().features.items()}


class Database:
    """Creates and describes one database. `songs` reads and writes its documents."""

    def __init__(self, connection: Connection, name: str) -> None:
        self.connection, self.name = connection, database_name(name)
        self.songs = SongIndex(connection, _PREFIX + self.name)
        self._known: tuple[float, State] | None = None

    def find(self) -> State | None:
        """Return the database's state, or None if there is no such database."""
        self._known = None
        for index, mark in _marks(self.connection, self.songs.name).items():
            if mark["format"] > FORMAT_VERSION:
                raise ClusterError(
                    f"The database '{self.name}' is stored in format {mark['format']}, and this Modulo7 "
                    f"knows formats up to {FORMAT_VERSION}. Upgrade Modulo7."
                )
            state = State(index, mark["format"], VectorDialect(mark["dialect"]), mark.get("features", {}))
            self._known = time.monotonic() + _STATE_SECONDS, state
            return state
        return None

    def state(self) -> State:
        """Return the database's state as it was at most a moment ago."""
        if (known := self._known) and time.monotonic() < known[0]:
            return known[1]
        if state := self.find():
            return state
        names = database_names(self.connection)
        advice = did_you_mean(self.name, names) or (f" There is: {', '.join(names)}." if names else "")
        raise NoSuchDatabaseError(
            f"There is no database '{self.name}'.{advice or ' Make one with `modulo7 index PATH`.'}"
        )

    def create_index(self, generation: int, **extra: Any) -> State:
        """Create an empty index for the installed features."""
        dialect = self.connection.vector_dialect()
        state = State(f"{self.songs.name}.{generation}", FORMAT_VERSION, dialect, feature_versions())
        body = index_body(installed_schema(), dialect)
        body["mappings"]["_meta"] = state.as_meta()
        self.connection.request("PUT", f"/{state.index}", body | extra)
        return state

    def open_for_writing(self) -> State:
        """Create the database if need be, and mark the features that we cannot compute as incomplete."""
        if not (state := self.find()):
            try:
                return self.create_index(1, aliases={self.songs.name: {}})
            except RefusedError as refusal:
                if refusal.kind != "resource_already_exists_exception":
                    raise
            state = self.state()
        if (kept := dict(state.features.items() & feature_versions().items())) != state.features:
            state = State(state.index, state.format, state.dialect, kept)
            self.connection.request("PUT", f"/{state.index}/_mapping", {"_meta": state.as_meta()})
            self._known = None
        return state

    def drop(self) -> None:
        """Delete the database's indexes, by their full names and only those that bear our mark."""
        self.state()
        for index in _marks(self.connection, f"{self.songs.name}.*"):
            self.connection.request("DELETE", f"/{index}", ignore_unavailable="true")
        self._known = None
