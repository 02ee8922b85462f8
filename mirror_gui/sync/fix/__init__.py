"""Stage 3: names the files and rewrites their links."""
