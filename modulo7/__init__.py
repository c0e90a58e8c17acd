"""Modulo7, a music search engine on OpenSearch."""
