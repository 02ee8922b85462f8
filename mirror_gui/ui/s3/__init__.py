"""Choosing an S3 bucket for a copy, and giving its keys."""
