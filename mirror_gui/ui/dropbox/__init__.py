"""Choosing Dropbox for a copy, signing in to it, and sharing the copy."""
