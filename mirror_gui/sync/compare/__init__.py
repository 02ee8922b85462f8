"""Stage 1: reads the castlist or sitemap, and says what is stale."""
