"""Start a node's process, detached from the command that wants it."""

import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from modulo7.cluster.node import configuration
from modulo7.cluster.node.account import Account, stand_in
from modulo7.cluster.node.layout import Layout
from modulo7.cluster.node.programs import installed
from modulo7.cluster.node.readiness import wait_until_searchable
from modulo7.progress import say

if sys.platform == "win32":
    DETACHED = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
else:
    DETACHED = 0


@contextmanager
def launch(layout: Layout, version: str, heap_mb: int | None) -> Iterator[tuple[int, str]]:
    """Yield the pid and URL of a searchable node. It is killed unless the block ends well."""
    programs = installed(version)
    say(f"Starting OpenSearch {version}...")
    command = configuration.command(layout, programs, heap_mb or configuration.default_heap_mb())
    account = stand_in(layout.home)
    _prepare_folders(layout, account)
    if account:
        command = account.wrap(command, [layout.root, programs.folder])
    node = _spawn(command, configuration.environment(programs), layout)
    try:
        yield node.pid, wait_until_searchable(node, layout)
    except BaseException:
        node.kill()
        node.wait()
        raise
    # A long-lived caller would otherwise keep a zombie once the node stops.
    threading.Thread(target=node.wait, daemon=True).start()


def _prepare_folders(layout: Layout, account: Account | None) -> None:
    for stale in (layout.config, layout.temp):
        if stale.exists():
            shutil.rmtree(stale)
    folders = (layout.config, layout.temp, layout.data, layout.logs)
    for folder in folders:
        folder.mkdir(mode=0o700, exist_ok=True)
    layout.ports.unlink(missing_ok=True)
    layout.console.unlink(missing_ok=True)
    # A failure is explained from the log, which must therefore hold this start alone.
    if layout.log.exists():
        layout.log.replace(layout.log.with_suffix(".1.log"))
    configuration.write_files(layout)
    if account:
        layout.root.chmod(0o755)
        for folder in folders:
            account.give(folder)


def _spawn(command: list[str], environment: dict[str, str], layout: Layout) -> subprocess.Popen[bytes]:
    with layout.console.open("xb") as console:
        return subprocess.Popen(
            command,
            cwd=layout.root,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=console,
            stderr=console,
            start_new_session=True,
            creationflags=DETACHED,
        )
