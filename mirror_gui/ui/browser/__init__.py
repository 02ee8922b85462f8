"""Signing in to a site, in the embedded browser or with a password."""
