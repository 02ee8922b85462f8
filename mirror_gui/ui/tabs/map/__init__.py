"""The Map tab: how does the site hang together?"""
