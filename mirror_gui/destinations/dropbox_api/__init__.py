"""A copy in Dropbox, through its API. Its modules load the SDK, which takes a second or more."""

GRANT = "dropbox"  # the name of the secret that holds the sign-in
