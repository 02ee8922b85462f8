"""What needs the user, grouped by cause."""
