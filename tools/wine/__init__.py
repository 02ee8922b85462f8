"""Runs the Windows side of Site Mirror under Wine."""
