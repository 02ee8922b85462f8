"""One account: its sign-ins and its sharing, on top of its files."""

import base64
import hashlib
import json
import secrets
from urllib.parse import parse_qsl, urlsplit

from tests.support.dropbox_stand_in.file_routes import FileRoutes
from tests.support.dropbox_stand_in.tree import lower
from tests.support.dropbox_stand_in.wire import Answer, refusal, tag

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
_LINK_RIGHTS = (
    "can_revoke can_set_expiry can_remove_expiry allow_download can_allow_download "
    "can_disallow_download allow_comments team_restricts_comments"
)


class Account(FileRoutes):
    def __init__(self):
        super().__init__()
        self.grants = {}  # refresh token -> scopes
        self.access_tokens = {}  # -> refresh token
        self.members = {}  # path of a shared folder -> {e-mail address: access level}
        self.invitations = []  # their messages
        self.links = {}
        self.link_visibility = "public"
        self._codes = {}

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
            "root_info": tag("user", root_namespace_id="1", home_namespace_id="1"),
        }

    def sharing_share_folder(self, path, **_options):
        self._find(path)
        if lower(path) in self.members:
            raise refusal(tag("bad_path", "already_shared", **self._shared_folder(lower(path))))
        if any(lower(path).startswith(f"{shared}/") for shared in self.members):
            raise refusal(tag("bad_path", "inside_shared_folder"))
        self.members[lower(path)] = {}
        return tag("async_job_id", async_job_id=lower(path))

    def sharing_check_share_job_status(self, async_job_id):
        return tag("complete", **self._shared_folder(async_job_id))

    def sharing_add_folder_member(self, shared_folder_id, members, custom_message=None, **_options):
        folder = list(self.members.values())[int(shared_folder_id)]
        folder |= {each["member"]["email"]: each["access_level"][".tag"] for each in members}
        self.invitations.append(custom_message)

    def sharing_create_shared_link_with_settings(self, path):
        if lower(path) in self.links:
            raise refusal(tag("shared_link_already_exists"))
        rights = dict.fromkeys(_LINK_RIGHTS.split(), True)
        rights |= {"visibility_policies": [], "resolved_visibility": tag(self.link_visibility)}
        address = f"https://dropbox.invalid/scl/fo/{len(self.links)}"
        link = tag("folder", url=address, name=self._find(path).name, link_permissions=rights)
        return self.links.setdefault(lower(path), link)

    def sharing_list_shared_links(self, path, direct_only=False):
        above = [] if direct_only else [key for key in self.links if lower(path).startswith(f"{key}/")]
        return {"links": [self.links[key] for key in [*above, lower(path)]], "has_more": False}

    def _shared_folder(self, key):
        return {
            "shared_folder_id": str(list(self.members).index(key)),
            "name": self.tree.entries[key].name,
            "preview_url": "https://dropbox.invalid/preview",
            "time_invited": "2026-01-01T00:00:00Z",
            "is_team_folder": False,
            "is_inside_team_folder": False,
            "access_type": tag("owner"),
            "policy": {"acl_update_policy": tag("owner"), "shared_link_policy": tag("anyone")},
        }
