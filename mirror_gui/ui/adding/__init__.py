"""The first screen, which also adds every later site."""
