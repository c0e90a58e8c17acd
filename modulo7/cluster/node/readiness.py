"""Wait for a starting node, and say why if it fails."""

import json
import re
import subprocess
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from modulo7.cluster.node.configuration import HOST
from modulo7.cluster.node.layout import Layout
from modulo7.errors import ClusterError
from modulo7.progress import say

START_SECONDS = 600
STALLED_POLLS = 4
WORK_IN_HAND = ("initializing_shards", "number_of_pending_tasks", "number_of_in_flight_fetch")
EXCEPTION = re.compile(r"^(?:Caused by: |Exception in thread \S+ )?[\w.$]+(?:Exception|Error): .+", re.M)
NEWER_DATA = re.compile("is in the future|cannot downgrade")


def wait_until_searchable(node: subprocess.Popen[bytes], layout: Layout) -> str:
    """Return the node's URL once it has opened every index that can be opened."""
    deadline = time.monotonic() + START_SECONDS
    stalled = 0
    while node.poll() is None:
        if time.monotonic() > deadline:
            raise ClusterError(f"OpenSearch was not ready after {START_SECONDS} seconds. See {layout.log}.")
        address = _text(layout.ports).strip()
        if address and (health := _health(address)):
            stalled = stalled + 1 if _is_stalled(health) else 0
            if stalled == STALLED_POLLS:
                # Refusing to start would lock away the sound indexes and the means to remove this one.
                say(f"An index is damaged or the disk is full: searching it will fail. See {layout.log}.")
            if health["status"] != "red" or stalled == STALLED_POLLS:
                return f"http://{address}"
        time.sleep(0.05)
    raise ClusterError(_failure(node.returncode, layout))


def _health(address: str) -> dict[str, Any] | None:
    # Unlike urllib, this client never goes through a proxy.
    with closing(HTTPConnection(HOST, int(address.rpartition(":")[2]), timeout=10)) as connection:
        try:
            connection.request("GET", "/_cluster/health?wait_for_status=yellow&timeout=1s")
            answer: dict[str, Any] = json.load(connection.getresponse())
        except (OSError, HTTPException, ValueError):
            return None
    return None if "error" in answer else answer


def _is_stalled(health: dict[str, Any]) -> bool:
    idle = not any(health[work] for work in WORK_IN_HAND)
    return bool(health["status"] == "red" and health["unassigned_shards"] and idle)


def _failure(exit_code: int, layout: Layout) -> str:
    console = _text(layout.console)
    # The last exception of a trace is its root cause.
    if causes := EXCEPTION.findall(console):
        cause = causes[-1].removeprefix("Caused by: ")
    else:
        lines = [line for line in console.splitlines() if line.strip() and not line.startswith("WARNING")]
        cause = " ".join(lines[-3:]) or f"it ended with code {exit_code}, perhaps for lack of memory"
    if NEWER_DATA.search(cause):
        cause = f"a newer version wrote the data in {layout.home}; use that version or another home ({cause})"
    details = layout.log if layout.log.exists() else layout.console
    return f"OpenSearch did not start: {cause[:600].rstrip('. ')}. See {details}."


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
