"""The search index of a copy."""
