"""One account: its app, its sign-ins and its team, on top of its own folder."""

import base64
import hashlib
import json
import secrets
from urllib.parse import parse_qsl, urlsplit

from tests.support.dropbox_stand_in.spaces import HOME_PATH, Space, TeamSpace
from tests.support.dropbox_stand_in.wire import Answer, bad_request, refusal, tag

APP_KEY = "standinappkey00"
ACCOUNT_ID = "dbid:" + "a" * 35
_SCOPES = [
    ("files/list_folder", "files.metadata.read"),
    ("files/download", "files.content.read"),
    ("files/", "files.content.write"),
    ("users/", "account_info.read"),
    ("sharing/list", "sharing.read"),
    ("sharing/", "sharing.write"),
]
HOME_NAMESPACE = "1"
_NOT_FOR_APP_FOLDERS = ("sharing/share_folder", "sharing/check_share_job_status", "sharing/add_folder_member")


class Account(Space):
    def __init__(self):
        super().__init__()
        self.grants = {}  # refresh token -> scopes
        self.access_tokens = {}  # -> refresh token
        self.app_scopes = {scope for _, scope in _SCOPES}  # what is switched on in the App Console
        self.is_app_folder = False
        self.team = None
        self._codes = {}

    def join_team(self, namespace="2", kind="team"):
        """`kind` is "team" where members share one root, and "user" where each has a root of their own."""
        self.team = TeamSpace(namespace, kind)
        return self.team

    def space_for(self, route, path_root):
        """What a call's paths start from, by its Dropbox-API-Path-Root header."""
        if path_root is None:
            return self
        if self.is_app_folder:
            raise bad_request(
                f'Error in call to API function "{route}": path root is not supported for sandbox app'
            )
        asked = json.loads(path_root)
        if asked[".tag"] == "home":
            return self
        if asked["root"] != self._root_info()["root_namespace_id"]:
            raise refusal(tag("invalid_root", invalid_root=self._root_info()), 422)
        return self.team or self

    def _root_info(self):
        if team := self.team:
            return tag(
                team.kind,
                root_namespace_id=team.namespace,
                home_namespace_id=HOME_NAMESPACE,
                home_path=HOME_PATH,
            )
        return tag("user", root_namespace_id=HOME_NAMESPACE, home_namespace_id=HOME_NAMESPACE)

    def allow(self, address):
        """What the user does in the browser. Returns the code that Dropbox would show."""
        asked = dict(parse_qsl(urlsplit(address).query))
        assert (asked["client_id"], asked["code_challenge_method"]) == (APP_KEY, "S256")
        self._codes[code := secrets.token_urlsafe(30)] = asked
        return code

    def new_grant(self, scopes=tuple(scope for _, scope in _SCOPES)):
        self.grants[token := f"refresh-{secrets.token_hex(12)}"] = list(scopes)
        return token

    def issue_token(self, form):
        reply, token = {}, form.get("refresh_token")
        if asked := self._codes.pop(form.get("code"), None):
            proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
            if proof.decode().rstrip("=") == asked["code_challenge"]:
                token = self.new_grant(asked["scope"].split())
                reply = {"account_id": ACCOUNT_ID, "uid": "1"}
                if asked.get("token_access_type") == "offline":
                    reply["refresh_token"] = token
        if token not in self.grants or form["client_id"] != APP_KEY or "client_secret" in form:
            raise Answer(400, json.dumps({"error": "invalid_grant"}).encode())
        self.access_tokens[access := f"access-{secrets.token_hex(12)}"] = token
        return reply | {"access_token": access, "expires_in": 14400}

    def authorise(self, route, access):
        if access not in self.access_tokens:
            raise refusal(tag("expired_access_token"), 401)
        if (scopes := self.grants.get(self.access_tokens[access])) is None:
            raise refusal(tag("invalid_access_token"), 401)
        needed = next((scope for start, scope in _SCOPES if route.startswith(start)), None)
        if needed and needed not in self.app_scopes:
            raise bad_request(
                f"Error in call to \"{route}\": the app does not have the required scope '{needed}'."
            )
        if self.is_app_folder and route in _NOT_FOR_APP_FOLDERS:
            raise bad_request(f'Error in call to "{route}": Your API app is an "App Folder" app.')
        if needed and needed not in scopes:
            raise refusal(tag("missing_scope", required_scope=needed), 401)
        self._caller = self.access_tokens[access]

    def auth_token_revoke(self):
        del self.grants[self._caller]

    def users_get_current_account(self):
        parts = ("given_name", "surname", "familiar_name", "display_name", "abbreviated_name")
        return {
            "account_id": ACCOUNT_ID,
            "name": dict.fromkeys(parts, "Sales Office"),
            "email": "office@example.com",
            "email_verified": True,
            "disabled": False,
            "locale": "en",
            "referral_link": "https://dropbox.invalid/r",
            "is_paired": False,
            "account_type": tag("business"),
            "root_info": self._root_info(),
        }
