"""Pure functions on addresses, links, encodings and file names."""
