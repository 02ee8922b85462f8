"""What the app adds to a copy. Takes values, and returns files."""
