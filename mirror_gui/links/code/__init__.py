"""Finds the files that PHP and JavaScript name."""
