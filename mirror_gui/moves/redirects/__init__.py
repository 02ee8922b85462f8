"""Keeping old addresses alive: server rules and forwarding pages for the remembered moves."""
