"""The Move tab: a folder tree, the plan that comes of rearranging it, and what follows a move."""
