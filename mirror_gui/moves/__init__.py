"""Site folders, and planned moves: plan, apply, undo; redirects and notices."""
