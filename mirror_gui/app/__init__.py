"""The one entrance to the engine, for the window and the command line alike."""
