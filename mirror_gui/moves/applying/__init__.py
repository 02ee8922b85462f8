"""Carrying out a plan under a journal, and taking it back."""
