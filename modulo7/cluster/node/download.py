"""Fetch OpenSearch and Java from conda-forge, with no conda on the machine."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import rattler
from rattler.exceptions import SolverError
from rattler.install import InstallerReporter

from modulo7.errors import ClusterError
from modulo7.progress import bar

CHANNEL = "conda-forge"


def download(version: str, java_version: int, folder: Path) -> None:
    """Unpack both into `folder`."""
    scratch = folder / "downloads"
    specs = [f"opensearch =={version}", f"openjdk {java_version}.*"]
    # A loop on its own thread also works in a notebook, whose thread already runs one.
    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(_fetch(specs, folder, scratch))
        try:
            thread.submit(loop.run_until_complete, task).result()
        except Exception as error:  # rattler's errors have no common root.
            raise ClusterError(f"Cannot install OpenSearch {version}: {_explain(error)}") from error
        finally:
            loop.call_soon_threadsafe(task.cancel)
    shutil.rmtree(scratch)


def _explain(error: Exception) -> str:
    cause = " ".join(str(error).split()).rstrip(".")
    if isinstance(error, SolverError):
        return f"{CHANNEL} has no such version for this machine ({cause})."
    return f"{cause}. It needs a connection to {CHANNEL} and 1 GB of disk."


async def _fetch(specs: list[str], folder: Path, scratch: Path) -> None:
    gateway = rattler.Gateway(scratch / "index", rattler.SourceConfig(sharded_enabled=True))
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve([CHANNEL], specs, gateway=gateway, virtual_packages=machine)
    size = sum(record.size or 0 for record in records)
    # The reporter's empty methods are defaults, which mypy takes for abstract ones.
    with closing(_Progress(size)) as progress:  # type: ignore[abstract]
        await rattler.install(
            records,
            folder,
            cache_dir=scratch / "packages",
            execute_link_scripts=False,
            show_progress=False,
            reporter=progress,
        )


class _Progress(InstallerReporter):
    """One bar for all the packages, which arrive side by side."""

    def __init__(self, total_bytes: int) -> None:
        self._bar = bar("Downloading", total_bytes // 10**6, "MB")
        self._received: dict[int, int] = {}

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._received[download_idx] = progress
        self._bar.update(sum(self._received.values()) // 10**6 - self._bar.n)

    def close(self) -> None:
        self._bar.close()
