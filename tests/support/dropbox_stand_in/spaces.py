"""What a path can start from: a member's own folder, or the top of a team space. Both can be shared from."""

from tests.support.dropbox_stand_in.file_routes import FileRoutes
from tests.support.dropbox_stand_in.tree import Tree, WriteError, lower
from tests.support.dropbox_stand_in.wire import refusal, tag

HOME_PATH = "/Sales Office"
_LINK_RIGHTS = (
    "can_revoke can_set_expiry can_remove_expiry allow_download can_allow_download "
    "can_disallow_download allow_comments team_restricts_comments"
)


class Space(FileRoutes):
    def __init__(self):
        super().__init__()
        self.members = {}  # path of a shared folder -> {e-mail address: access level}
        self.invitations = []  # their messages
        self.links = {}
        self.link_visibility = "public"
        self.team_folders = set()

    def sharing_share_folder(self, path, **_options):
        self._find(path)
        if (key := lower(path)) in self.members:
            raise refusal(tag("bad_path", "already_shared", **self._shared_folder(key)))
        # Only a team folder may have shared folders inside it.
        if any(key.startswith(f"{shared}/") for shared in self.members.keys() - self.team_folders):
            raise refusal(tag("bad_path", "inside_shared_folder"))

        def share():
            self.members[key] = {}
            return self._shared_folder(key)

        return self._as_job(share)

    sharing_check_share_job_status = FileRoutes.files_delete_batch_check

    def sharing_add_folder_member(self, shared_folder_id, members, custom_message=None, **_options):
        key = list(self.members)[int(shared_folder_id)]
        if key in self.team_folders:
            raise refusal(tag("team_folder"))
        self.members[key] |= {each["member"]["email"]: each["access_level"][".tag"] for each in members}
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
            "is_team_folder": key in self.team_folders,
            "is_inside_team_folder": any(key.startswith(f"{top}/") for top in self.team_folders),
            "access_type": tag("owner"),
            "policy": {"acl_update_policy": tag("owner"), "shared_link_policy": tag("anyone")},
        }


class TeamTree(Tree):
    """A member writes inside team folders, and makes nothing beside them."""

    def write(self, path, *arguments, **options):
        if lower("/" + path.split("/")[1]) not in self.entries:
            raise WriteError("no_write_permission")
        return super().write(path, *arguments, **options)


class TeamSpace(Space):
    """The member's own folder shows at the top, though its files are not reached that way here."""

    def __init__(self, namespace, kind):
        super().__init__()
        self.namespace, self.kind = namespace, kind
        self.tree = TeamTree()
        self.tree.add_folder(HOME_PATH)
        for name, has_no_access in (("Sales", False), ("Marketing", False), ("Payroll", True)):
            rights = {"read_only": has_no_access, "no_access": has_no_access}
            self.tree.add_folder(f"/{name}", sharing_info=rights)
            self.team_folders.add(lower(f"/{name}"))
            self.members[lower(f"/{name}")] = {}
