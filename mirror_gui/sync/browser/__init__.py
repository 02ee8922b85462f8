"""The engine's side of the helper browser, which the recorder and the check both use."""
