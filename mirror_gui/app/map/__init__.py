"""What the Map and Links tabs show."""
