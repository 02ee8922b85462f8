"""Builds the shadow index of a site folder."""
