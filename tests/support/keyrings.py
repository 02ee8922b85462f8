"""A keyring in memory, which can be locked."""

from keyring.backend import KeyringBackend
from keyring.errors import KeyringLocked


class LockableKeyring(KeyringBackend):
    priority = 0

    def __init__(self):
        self.kept, self.locked = {}, False

    def get_password(self, service, username):
        if self.locked:
            raise KeyringLocked
        return self.kept.get(username)

    def set_password(self, service, username, password):
        self.kept[username] = password

    def delete_password(self, service, username):
        del self.kept[username]
