"""Writes what the index knows to files."""
