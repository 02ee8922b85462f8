"""The pipeline: compare, crawl, fix, publish."""
