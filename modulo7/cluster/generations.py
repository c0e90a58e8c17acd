"""The indexes of one database: the live one behind its alias, and any being built to succeed it.

Two rules keep every song safe whoever dies or races. The live index is deleted only in the one
atomic step that puts its successor in its place. And a write block is lifted only once the
successors are deleted, so none can go live without the writes that follow.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from modulo7 import progress
from modulo7.cluster.connection import Connection, Json, RefusedError
from modulo7.errors import ClusterError

MARK = "modulo7"
_BEAT_SECONDS = 2.0
# A rebuild that holds the write block and stays silent for this long is taken for dead.
_SILENT_SECONDS = 15.0
_POLL_SECONDS = 0.25
_BLOCK = "index.blocks.write"


def marks(connection: Connection, pattern: str, mark: str = MARK) -> dict[str, Json]:
    """Return what each of our indexes that match a pattern records about itself."""
    found = connection.request(
        "GET", f"/{pattern}/_mapping", filter_path=f"*.mappings._meta.{mark},error", ignore_unavailable="true"
    )
    if not isinstance(found, dict):
        raise ClusterError("The server at that URL is neither OpenSearch nor Elasticsearch.")
    return {index: body["mappings"]["_meta"][mark] for index, body in found.items()}


def filling_alias(index: str) -> str:
    """Name the alias through which a successor is filled. Writing to its own name could recreate it."""
    return f"{index}.filling"


@contextmanager
def unless_gone() -> Iterator[None]:
    """Give up quietly if another process has deleted the index meanwhile."""
    try:
        yield
    except RefusedError as refusal:
        if not refusal.index_is_gone:
            raise


@dataclass(frozen=True)
class Generations:
    """The indexes named after one alias."""

    connection: Connection
    alias: str

    def _successors(self, live: str) -> dict[str, Json]:
        found = marks(self.connection, f"{self.alias}.*")
        return {index: mark for index, mark in found.items() if index != live}

    def _is_blocked(self, index: str) -> bool:
        answer = self.connection.request("GET", f"/{index}/_settings/{_BLOCK}", flat_settings="true")
        return bool(answer.get(index, {}).get("settings", {}).get(_BLOCK) == "true")

    def _change(self, *actions: Json) -> None:
        self.connection.request("POST", "/_aliases", {"actions": actions})

    def abandon(self, only: str | None = None) -> None:
        """Delete one successor, or all, and lift the write block unless another is left."""
        for live in marks(self.connection, self.alias):
            with unless_gone():
                if doomed := [index for index in self._successors(live) if only in (None, index)]:
                    # Naming the live index makes the step fail if one of these has just replaced it.
                    still_live = {"add": {"index": live, "alias": self.alias}}
                    self._change(still_live, *({"remove_index": {"index": index}} for index in doomed))
                if self._is_blocked(live) and not self._successors(live):
                    self.connection.request("PUT", f"/{live}/_settings", {_BLOCK: False})

    @contextmanager
    def writes_blocked(self, live: str, successor: str) -> Iterator[None]:
        """Block writes to the live index, and show waiting writers that the rebuild is alive."""
        mark, done = marks(self.connection, successor).get(successor, {}), threading.Event()

        def beat() -> None:
            self.connection.request(
                "PUT", f"/{successor}/_mapping", {"_meta": {MARK: mark | {"beat": time.time()}}}
            )

        def keep_beating() -> None:
            while not done.wait(_BEAT_SECONDS):
                with suppress(ClusterError):
                    beat()

        beat()
        heart = threading.Thread(target=keep_beating, daemon=True)
        heart.start()
        try:
            # Unlike the setting, this waits for the writes that are under way.
            if not self.connection.request("PUT", f"/{live}/_block/write")["acknowledged"]:
                raise ClusterError("OpenSearch could not pause the writes to the database. Try again.")
            yield
        finally:
            done.set()
            heart.join()

    def swap(self, live: str, successor: str) -> None:
        """Put a successor in the place of the live index, which must still be blocked, and delete that."""
        if not self._is_blocked(live):
            raise ClusterError("The database was opened for writing before the reindex ended. Run it again.")
        self._change(
            {"add": {"index": successor, "alias": self.alias}},
            {"remove": {"index": successor, "alias": filling_alias(successor)}},
            {"remove_index": {"index": live}},
        )

    def wait_until_writable(self) -> None:
        """Wait for a rebuild to finish, or undo it if it has died."""
        progress.say("Waiting for a reindex to finish.")
        heard, deadline = None, 0.0
        with unless_gone():
            for live in marks(self.connection, self.alias):
                while True:
                    time.sleep(_POLL_SECONDS)
                    if not self._is_blocked(live):
                        return
                    if (beats := self._successors(live)) != heard:
                        heard, deadline = beats, time.monotonic() + _SILENT_SECONDS
                    elif time.monotonic() > deadline:
                        self.abandon()
                        return
