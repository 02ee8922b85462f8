"""What a copy offers to people who only receive its folder: search, news, and how fresh it is."""
