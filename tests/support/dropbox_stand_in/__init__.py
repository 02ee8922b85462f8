"""A Dropbox on loopback, for the real SDK to talk to. It shares no code with the product."""
