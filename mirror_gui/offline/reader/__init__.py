"""The reader's page, with its search and what is new."""
