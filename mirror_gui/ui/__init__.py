"""The window and the tray. The only layer that imports Qt."""
