"""Accuracy and speed measurements, each beside a peer. Run one with `python -m benchmarks.NAME`."""
