"""Working out every consequence of a plan, with nothing changed."""
