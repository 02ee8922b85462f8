"""A site folder: its files, what its links mean, and its shadow index."""
