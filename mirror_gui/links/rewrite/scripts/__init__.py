"""Lets scripts import and fetch from a disk."""
