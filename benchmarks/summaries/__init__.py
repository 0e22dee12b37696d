"""Summaries: `python -m benchmarks.summaries speed | truth | train [MODEL...] | neural`."""
