"""What is kept for each site: settings, catalog, shadow index, originals and history."""
