"""The main window: the list of sites, and the header, banners and tabs of one site."""
