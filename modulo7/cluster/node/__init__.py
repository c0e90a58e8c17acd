"""A private OpenSearch node on this machine, installed and started on demand."""

from modulo7.cluster.node.local import LocalNode, NodeStatus

__all__ = ["LocalNode", "NodeStatus"]
