"""Site Mirror keeps a working offline copy of a website up to date."""

__version__ = "0.1.0"
