"""OpenSearch and its Java, in a cache that all homes share."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from modulo7.cluster.node.locking import locked
from modulo7.errors import ClusterError
from modulo7.progress import say

# Every other module costs time at each start and offers more to whoever reaches the port.
MODULES = {
    "aggs-matrix-stats",
    "analysis-common",
    "lang-painless",
    "mapper-extras",
    "parent-join",
    "reindex",
    "transport-netty4",
}


@dataclass(frozen=True)
class Programs:
    """One version of OpenSearch with the Java that runs it."""

    folder: Path
    version: str

    @property
    def has_agent(self) -> bool:
        """Whether the sandbox is a Java agent, as from 3.0, and not the security manager."""
        return int(self.version.partition(".")[0]) >= 3

    @property
    def java_version(self) -> int:
        """The newest long-term Java that can run it: Java 24 lost the security manager."""
        return 25 if self.has_agent else 21

    @property
    def java(self) -> Path:
        """The Java launcher."""
        windows = sys.platform == "win32"
        return self.folder / ("Library/lib/jvm/bin/java.exe" if windows else "lib/jvm/bin/java")

    @property
    def opensearch(self) -> Path:
        """OpenSearch's own home folder."""
        return self.folder / "libexec" / "opensearch"

    @property
    def receipt(self) -> Path:
        """The file written last of all by an install."""
        return self.folder / "installed"

    def is_complete(self) -> bool:
        """Tell whether an install ran to its end and is still there."""
        return self.receipt.exists() and self.java.exists() and (self.opensearch / "lib").exists()


def installed(version: str) -> Programs:
    """Return the programs of an OpenSearch version, installing them if need be."""
    cache = Path(os.environ.get("MODULO7_CACHE") or user_cache_path("modulo7", appauthor=False))
    cache = cache.expanduser().resolve()
    programs = Programs(cache / f"opensearch-{version}", version)
    try:
        if not programs.is_complete():
            cache.mkdir(parents=True, exist_ok=True)
            with locked(cache / f"opensearch-{version}.lock", "install OpenSearch"):
                if not programs.is_complete():
                    _install(programs)
    except OSError as error:
        raise ClusterError(f"Cannot install OpenSearch {version} in {cache}: {error}") from error
    return programs


def _install(programs: Programs) -> None:
    from modulo7.cluster.node.download import download

    say(f"Installing OpenSearch {programs.version} and Java in {programs.folder} (first use only)...")
    programs.receipt.unlink(missing_ok=True)
    if programs.folder.exists():
        shutil.rmtree(programs.folder)
    try:
        download(programs.version, programs.java_version, programs.folder)
        _trim(programs.opensearch)
        _make_readable(programs.folder)
    except BaseException:
        shutil.rmtree(programs.folder, ignore_errors=True)
        raise
    programs.receipt.touch()


def _trim(opensearch: Path) -> None:
    for module in (opensearch / "modules").iterdir():
        if module.name not in MODULES:
            shutil.rmtree(module)
    # The package lacks this folder, and OpenSearch would try to create it.
    (opensearch / "plugins").mkdir(exist_ok=True)


def _make_readable(folder: Path) -> None:
    """Undo a strict umask, because root's node runs as another user."""
    for path in (folder, *folder.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
