"""A site’s settings."""
