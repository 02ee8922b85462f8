"""The reference graph: who links to whom, how a large site is divided for reading, and where to draw it."""
