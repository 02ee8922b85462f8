"""Stage 2: follows links, and downloads what is stale or new."""
