"""Castlists and sitemaps, read into one form."""
