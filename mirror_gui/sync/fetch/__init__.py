"""HTTP: one request in, one reply out, on several threads."""
