"""The cookies of a browser profile, which Qt only reports one change at a time."""

from collections.abc import Iterable

from PySide6.QtCore import QDateTime, QObject, QUrl
from PySide6.QtNetwork import QNetworkCookie
from PySide6.QtWebEngineCore import QWebEngineProfile

from mirror_gui.model.cookies import PlainCookie


class ProfileCookies(QObject):
    def __init__(self, profile: QWebEngineProfile) -> None:
        super().__init__(profile)
        self._store = profile.cookieStore()
        self._cookies: dict[tuple[str, str, str], PlainCookie] = {}
        self._store.cookieAdded.connect(self._added)
        self._store.cookieRemoved.connect(self._removed)

    def all(self) -> list[PlainCookie]:
        return list(self._cookies.values())

    def put(self, cookies: Iterable[PlainCookie]) -> None:
        for plain in cookies:
            known = self._cookies.get(plain[:3])
            if known and known.value == plain.value:
                continue
            cookie = QNetworkCookie(
                plain.name.encode("latin-1", "replace"), plain.value.encode("latin-1", "replace")
            )
            if plain.domain.startswith("."):
                cookie.setDomain(plain.domain)
            cookie.setPath(plain.path)
            cookie.setSecure(plain.secure)
            if plain.expires is not None:
                cookie.setExpirationDate(QDateTime.fromSecsSinceEpoch(plain.expires))
            self._store.setCookie(cookie, QUrl(f"https://{plain.domain.lstrip('.')}/"))

    def _added(self, cookie: QNetworkCookie) -> None:
        plain = _plain(cookie)
        self._cookies[plain[:3]] = plain

    def _removed(self, cookie: QNetworkCookie) -> None:
        self._cookies.pop(_plain(cookie)[:3], None)


def _plain(cookie: QNetworkCookie) -> PlainCookie:
    name, value = (bytes(each.data()).decode("latin-1") for each in (cookie.name(), cookie.value()))
    expires = None if cookie.isSessionCookie() else cookie.expirationDate().toSecsSinceEpoch()
    return PlainCookie(cookie.domain(), cookie.path() or "/", name, value, cookie.isSecure(), expires)
