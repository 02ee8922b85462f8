"""The Dropbox account, and sharing a copy through it."""
