"""Rewrites a file's links for the copy."""
