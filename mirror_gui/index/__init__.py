"""Who links to what: the link graph and the link report, for site folders and mirrored sites alike."""
