"""A list of changes, and what each one looks like: wording, pictures, link fixes and the page itself."""
