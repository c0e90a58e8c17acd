"""Text to tree, to checked tree, to OpenSearch's query DSL. Nothing here does I/O."""

from modulo7.query_translator.dsl import Resolve, select_body, translate
from modulo7.query_translator.search_box import parse_search
from modulo7.query_translator.sql import parse_condition, parse_sql
from modulo7.query_translator.tree import fields_used, walk

__all__ = [
    "Resolve",
    "fields_used",
    "parse_condition",
    "parse_search",
    "parse_sql",
    "select_body",
    "translate",
    "walk",
]
