"""Stage 4: writes the files to the copy."""
