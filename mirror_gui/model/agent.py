"""How the app names itself to sites."""

from mirror_gui import __version__

ROBOT_NAME = "SiteMirror"
# Many firewalls turn away whatever does not begin like a browser.
USER_AGENT = f"Mozilla/5.0 (compatible; {ROBOT_NAME}/{__version__}; Site Mirror offline copy)"
