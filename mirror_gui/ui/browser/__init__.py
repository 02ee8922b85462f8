"""The embedded browser: the sign-in window, and the helper process that shows script-built pages."""
