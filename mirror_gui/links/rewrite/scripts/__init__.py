"""Edits scripts so that they work with the runtime, and finds what they plainly name."""
