"""Reads a file again for what the index leaves out: each link's line and text."""
