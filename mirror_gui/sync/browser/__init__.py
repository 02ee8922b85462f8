"""Sites that need a browser: pages that scripts build, and sign-in pages. Nothing here imports Qt."""
