"""Pictures of every screen, for the README and for looking over: python -m tools.screenshots OUT"""
