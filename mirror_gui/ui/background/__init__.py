"""What goes on while the app runs, whether or not its window is open."""
