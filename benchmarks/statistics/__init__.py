"""The evidence in docs/statistics.md: `python -m benchmarks.statistics [PART ...]`."""
