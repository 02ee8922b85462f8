"""Carries out a plan, and undoes it."""
