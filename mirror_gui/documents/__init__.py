"""The text of PDF, Office and plain text files, for comparing and searching."""
