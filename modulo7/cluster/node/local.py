"""The node as its users see it. Finding a running node imports nothing that starting one needs."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from modulo7.cluster.node import process
from modulo7.cluster.node.layout import Layout
from modulo7.errors import ClusterError, UsageError

MIN_HEAP_MB = 128


@dataclass(frozen=True)
class NodeStatus:
    """What is known of a node. `url` and `pid` are None unless it is running."""

    running: bool
    url: str | None
    pid: int | None
    version: str
    data_folder: Path
    log_file: Path


class LocalNode:
    """The OpenSearch node of one home. It outlives the program that starts it.

    `version` and `heap_mb` apply when the node starts; a running node is used as it is.
    """

    def __init__(self, home: Path, *, version: str = "3.5.0", heap_mb: int | None = None) -> None:
        if not re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,3}){2}", version):
            raise UsageError(f"{version!r} is not an OpenSearch version. Write one such as 3.5.0 or 2.19.1.")
        if heap_mb is not None and heap_mb < MIN_HEAP_MB:
            raise UsageError(
                f"A heap of {heap_mb} MB is too small for OpenSearch. Give it {MIN_HEAP_MB} or more."
            )
        self._layout = Layout(home)
        self._version = version
        self._heap_mb = heap_mb

    def start(self) -> str:
        """Return the node's URL, first installing and starting it if need be."""
        if url := self.status().url:
            return url
        with self._exclusively("start"):
            return self.status().url or self._launch()

    def stop(self) -> bool:
        """Stop the node, keeping its data, and return whether it was running."""
        if not self._layout.root.is_dir():
            return process.stop_all(self._layout)
        with self._exclusively("stop"):
            return self._halt()

    def status(self) -> NodeStatus:
        """Describe the node without starting it or sending it anything."""
        layout = self._layout
        try:
            state = json.loads(layout.state.read_bytes())
            if process.is_node(state["pid"], layout):
                return NodeStatus(True, state["url"], state["pid"], state["version"], layout.data, layout.log)
        except (OSError, ValueError, LookupError, TypeError):
            pass  # A missing or damaged record names no node.
        return NodeStatus(False, None, None, self._version, layout.data, layout.log)

    def _launch(self) -> str:
        from modulo7.cluster.node.launch import launch

        # A node without a record is left from a killed start or a deleted home, and would share our files.
        self._halt()
        with launch(self._layout, self._version, self._heap_mb) as (pid, url):
            state = {"pid": pid, "url": url, "version": self._version}
            self._layout.state.write_text(json.dumps(state), encoding="utf-8")
        return url

    def _halt(self) -> bool:
        # The record goes first, so that nobody is handed the URL of a node that is closing.
        self._layout.state.unlink(missing_ok=True)
        return process.stop_all(self._layout)

    @contextmanager
    def _exclusively(self, action: str) -> Iterator[None]:
        from modulo7.cluster.node.locking import locked

        try:
            self._layout.root.mkdir(parents=True, exist_ok=True)
            with locked(self._layout.lock, "start or stop OpenSearch"):
                yield
        except OSError as error:
            raise ClusterError(f"Cannot {action} OpenSearch in {self._layout.home}: {error}") from error
