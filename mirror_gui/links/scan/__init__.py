"""Finds the links in a file."""
