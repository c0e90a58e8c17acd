"""Melodic lines, their n-grams and their alignment. Only `kernels` imports numba."""
