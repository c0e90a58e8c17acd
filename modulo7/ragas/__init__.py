"""Ragas: the catalogue, models of them, and searches by them."""
