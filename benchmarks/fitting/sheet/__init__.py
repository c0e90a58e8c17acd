"""Training of the staff recogniser: `python -m benchmarks.fitting.sheet.train`."""
