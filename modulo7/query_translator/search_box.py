"""The search box."""

from modulo7.query_translator.tree import Condition
from modulo7.schema import Schema


def parse_search(text: str, schema: Schema) -> Condition:
    """Read what was typed in the search box."""
    raise NotImplementedError
