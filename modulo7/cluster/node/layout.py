"""Where a node keeps its files."""

from pathlib import Path


class Layout:
    """The files of the node in one home."""

    def __init__(self, home: Path) -> None:
        self.home = home.expanduser().resolve()
        self.root = self.home / "node"
        self.lock = self.root / "lock"
        self.state = self.root / "state.json"
        self.console = self.root / "console.log"
        self.data = self.root / "data"
        self.config = self.root / "config"
        self.temp = self.root / "temp"
        self.logs = self.root / "logs"
        self.log = self.logs / "opensearch.log"
        self.ports = self.logs / "http.ports"
