"""The Links tab: what links to this page, and where does it link?"""
