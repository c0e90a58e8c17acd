"""Modulo7 SQL: text to checked tree."""

from modulo7.query_translator.tree import Condition, Select
from modulo7.schema import Schema


def parse_sql(text: str, schema: Schema) -> Select:
    """Read and check a statement."""
    raise NotImplementedError


def parse_condition(text: str, schema: Schema) -> Condition:
    """Read and check what follows `where`."""
    raise NotImplementedError
