"""Works out what a move would do."""
