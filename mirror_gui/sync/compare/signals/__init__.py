"""The ways in which a site tells of its changes. Each is a class that follows `signal.Signal`."""
