"""Fetch OpenSearch and Java from conda-forge, with no conda on the machine."""

import asyncio
import shutil
from pathlib import Path

import rattler

from modulo7.errors import ClusterError


def download(version: str, java_version: int, folder: Path) -> None:
    """Unpack both into `folder`."""
    scratch = folder / "downloads"
    try:
        asyncio.run(_fetch([f"opensearch =={version}", f"openjdk {java_version}.*"], folder, scratch))
    except Exception as error:
        raise ClusterError(f"Cannot install OpenSearch {version} from conda-forge: {error}") from error
    shutil.rmtree(scratch)


async def _fetch(specs: list[str], folder: Path, scratch: Path) -> None:
    gateway = rattler.Gateway(scratch / "index", rattler.SourceConfig(sharded_enabled=True))
    records = await rattler.solve(
        ["conda-forge"], specs, gateway=gateway, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(
        records, folder, cache_dir=scratch / "packages", show_progress=False, execute_link_scripts=False
    )
