"""Dialogs for all sites at once: what changed on them, and whether they can travel."""
