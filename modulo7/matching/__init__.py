"""Melodic lines, their n-grams and their alignment. Modules that import numba are imported late."""
