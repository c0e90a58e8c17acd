"""Recognise and stop a node's process. A pid proves nothing, so each node carries a mark in its arguments."""

import os
import time
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

import psutil

from modulo7.cluster.node.layout import Layout
from modulo7.errors import ClusterError

MAIN_CLASS = "org.opensearch.bootstrap.OpenSearch"
STOP_SECONDS = 30


def mark(layout: Layout) -> str:
    """Return the Java argument that only this home's node has."""
    digest = blake2b(os.fsencode(layout.root), digest_size=16)
    # A Linux host sees the processes of its containers, whose homes may have the same path as ours.
    with suppress(OSError):
        digest.update(os.fsencode(Path("/proc/self/ns/pid").readlink()))
    return f"-Dmodulo7.node={digest.hexdigest()}"


def is_node(pid: int, layout: Layout) -> bool:
    """Tell whether `pid` is this home's node, alive."""
    return _marked(pid, mark(layout)) is not None


def stop_all(layout: Layout) -> bool:
    """Stop every node of this home, recorded or not, and return whether there was one."""
    wanted = mark(layout)
    nodes = [node for pid in psutil.pids() if (node := _marked(pid, wanted))]
    for node in nodes:
        try:
            _stop(node)
        except psutil.AccessDenied as error:
            raise ClusterError(f"Cannot stop OpenSearch: process {node.pid} is another user's.") from error
    return bool(nodes)


def _marked(pid: int, wanted: str) -> psutil.Process | None:
    try:
        candidate = psutil.Process(pid)
        arguments = candidate.cmdline()
    except psutil.Error:
        return None
    return candidate if wanted in arguments and MAIN_CLASS in arguments else None


def _stop(node: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        for end in (node.terminate, node.kill):
            end()
            deadline = time.monotonic() + STOP_SECONDS
            while time.monotonic() < deadline:
                if _has_ended(node):
                    return
                time.sleep(0.02)
        raise ClusterError(f"Cannot stop OpenSearch: process {node.pid} does not end when killed.")


def _has_ended(node: psutil.Process) -> bool:
    # Nobody collects zombies in many containers. One holds its files until its last thread is gone.
    return not node.is_running() or (node.status() == psutil.STATUS_ZOMBIE and node.num_threads() <= 1)
