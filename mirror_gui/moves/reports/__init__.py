"""What the shadow index says about a site, as answers, reports and exported files."""
