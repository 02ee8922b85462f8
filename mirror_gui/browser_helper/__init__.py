"""The helper process in which Qt WebEngine shows pages to the engine."""
