"""The tabs of the main window, one package each."""
