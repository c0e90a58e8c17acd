"""From the schema to an index's settings and mappings. No I/O."""

from modulo7.mappings.songs import index_body

__all__ = ["index_body"]
