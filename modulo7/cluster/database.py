"""A database: one index of songs behind an alias."""

import time
from dataclasses import dataclass, replace
from uuid import uuid4

from modulo7.cluster.connection import Connection, Json, RefusedError, local_node
from modulo7.cluster.generations import MARK, Generations, filling_alias, marks, unless_gone
from modulo7.cluster.ragas import RagaIndex, TrainedIndex
from modulo7.cluster.songs import SongIndex
from modulo7.cluster.tracks import TrackIndex
from modulo7.errors import ClusterError, UsageError, did_you_mean
from modulo7.mappings import index_body
from modulo7.plugins.contracts import FeatureType
from modulo7.plugins.registry import installed
from modulo7.schema import (
    COLUMN_TYPES,
    DERIVED,
    FORMAT_VERSION,
    Schema,
    VectorDialect,
    installed_schema,
    schema_with,
)
from modulo7.settings import database_name

_PREFIX = "modulo7-"
# Long enough to spare a burst of queries their extra request, short enough to notice a rebuild.
_STATE_SECONDS = 1.0
_SIZE_SECONDS = 5.0
_NARROWEST_FIRST: tuple[FeatureType, ...] = ("integer", "number", "text")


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
        return {MARK: {"format": self.format, "dialect": self.dialect.value, "features": self.features}}


def database_names(connection: Connection) -> list[str]:
    """Return the names of the cluster's databases."""
    return sorted(
        {index.removeprefix(_PREFIX).partition(".")[0] for index in marks(connection, f"{_PREFIX}*")}
    )


def feature_versions() -> dict[str, int]:
    """Return the version of each installed feature and derived field."""
    versions = {name: feature.version for name, feature in installed().features.items()}
    return versions | {derived.field.name: derived.version for derived in DERIVED}


class Database:
    """Creates and describes one database. `songs` reads and writes its documents."""

    def __init__(self, connection: Connection, name: str) -> None:
        self.connection, self.name = connection, database_name(name)
        # Loading the plugins here makes a broken one stop every command before it does anything.
        self._schema = installed_schema()
        alias = _PREFIX + self.name
        self.generations = Generations(connection, alias)
        self.songs = SongIndex(connection, alias, self.generations.wait_until_writable, self._mark_unfilled)
        self.ragas = RagaIndex(connection, f"{alias}.ragas")
        self.trained = TrainedIndex(connection, f"{alias}.trained")
        self.tracks = TrackIndex(connection, f"{alias}.tracks")
        self._known: tuple[float, State] | None = None
        self._size: tuple[float, int] | None = None
        self._columns: tuple[float, dict[str, FeatureType]] | None = None

    def find(self) -> State | None:
        """Return the database's state, or None if there is no such database."""
        self._known = self._columns = None
        for index, mark in marks(self.connection, self.songs.name).items():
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

    def size(self) -> int:
        """Return about how many songs there are, to plan a query by."""
        if not ((known := self._size) and time.monotonic() < known[0]):
            self.state()
            known = self._size = time.monotonic() + _SIZE_SECONDS, self.songs.count()
        return known[1]

    def columns(self) -> dict[str, FeatureType]:
        """Return the widest type that each catalogue column has held, as of at most a moment ago."""
        if (known := self._columns) and time.monotonic() < known[0]:
            return known[1]
        self.state()
        part = f"*.mappings.properties.{COLUMN_TYPES}.properties,error"
        found = self.connection.request("GET", f"/{self.songs.name}/_mapping", filter_path=part)
        columns: dict[str, FeatureType] = {}
        for body in found.values():
            seen = body["mappings"]["properties"][COLUMN_TYPES]["properties"]
            for name in sorted({key.partition(":")[0] for key in seen}):
                columns[name] = [kind for kind in _NARROWEST_FIRST if f"{name}:{kind}" in seen][-1]
        self._columns = time.monotonic() + _STATE_SECONDS, columns
        return columns

    def may_exist(self) -> bool:
        """Tell whether there is a cluster to ask: a local node that has no data is not worth starting."""
        settings = self.connection.settings
        return bool(settings.url) or local_node(settings).status().data_folder.is_dir()

    def schema(self, *, start_node: bool = False) -> Schema:
        """Return the installed fields, with the columns if the database can be reached.

        `start_node` allows starting a local node, though never one that has no data.
        """
        settings = self.connection.settings
        if not settings.url:
            node = local_node(settings).status()
            if not (node.running or (start_node and node.data_folder.is_dir())):
                return self._schema
        try:
            return schema_with(tuple(self.columns().items()))
        except (ClusterError, NoSuchDatabaseError):
            return self._schema

    def _distribution(self, like: str | None) -> tuple[int | None, int | None]:
        """Return the shards and replicas that are set, or else those of an existing index."""
        shards, replicas = self.connection.settings.shards, self.connection.settings.replicas
        if like:
            kept = self.connection.request("GET", f"/{like}/_settings")[like]["settings"]["index"]
            shards = shards or int(kept["number_of_shards"])
            if replicas is None and kept.get("auto_expand_replicas", "false") == "false":
                replicas = int(kept["number_of_replicas"])
        return shards, replicas

    def _create_index(self, index: str, alias: str, like: str | None = None) -> State:
        dialect = self.connection.vector_dialect()
        state = State(index, FORMAT_VERSION, dialect, feature_versions())
        body = index_body(self._schema, dialect, *self._distribution(like))
        body["mappings"]["_meta"] = state.as_meta()
        self.connection.request("PUT", f"/{index}", body | {"aliases": {alias: {}}})
        return state

    def create_successor(self) -> State:
        """Create an empty index for the installed features, under a name that is never used again."""
        index = f"{self.songs.name}.{uuid4().hex[:12]}"
        return self._create_index(index, filling_alias(index), like=self.state().index)

    def open_for_writing(self) -> State:
        """Create the database if need be, and mark the features that we cannot compute as incomplete."""
        if not self.find():
            try:
                return self._create_index(f"{self.songs.name}.1", self.songs.name)
            except RefusedError as refusal:
                if refusal.kind != "resource_already_exists_exception":
                    raise
        return self._mark_unfilled()

    def _mark_unfilled(self) -> State:
        """This follows each write too, since a reindex with other plugins may have ended meanwhile."""
        state = self.find() or self.state()
        if (kept := dict(state.features.items() & feature_versions().items())) != state.features:
            state = replace(state, features=kept)
            with unless_gone():
                self.connection.request("PUT", f"/{state.index}/_mapping", {"_meta": state.as_meta()})
            self._known = None
        return state

    def drop(self) -> None:
        """Delete the database's indexes, by their full names and only those that bear our mark."""
        self.find()
        # Ragas can be searched and trained before any song is indexed.
        if not any([self.ragas.drop(), self.trained.drop(), self.tracks.drop()]):
            self.state()
        for index in marks(self.connection, f"{self.songs.name}.*"):
            self.connection.request("DELETE", f"/{index}", ignore_unavailable="true")
        self._known = None
