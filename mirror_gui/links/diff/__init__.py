"""Compares two versions of a page."""
