"""From changed files to edits: what readers see that is different, each thing once."""
