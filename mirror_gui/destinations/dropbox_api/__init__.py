"""A copy in Dropbox, through its API. Its modules load the SDK, which takes a second or more."""
