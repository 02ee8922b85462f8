"""The pipeline: compare, fetch, fix, publish."""
