"""Where a copy lands."""
