import json

from mirror_gui.model.plan import Delete, Move, Plan, Publish, Repair, Retarget
from mirror_gui.moves.plan_file import SavedPlan, read_plan, write_plan

NOT_UNICODE = "caf\udce9.html"
STORED = {
    Move(NOT_UNICODE, "b"): {"do": "move", "old": NOT_UNICODE, "new": "b"},
    Repair(NOT_UNICODE, "b"): {"do": "repair", "old": NOT_UNICODE, "new": "b"},
    Delete("c"): {"do": "delete", "path": "c"},
    Retarget("http://a/", "http://b/"): {"do": "retarget", "old_url": "http://a/", "new_url": "http://b/"},
    Publish("/test"): {"do": "publish", "test_folder": "/test"},
}


def test_every_kind_of_step_keeps_its_stored_form(tmp_path):
    file, steps, basis = tmp_path / "plan.json", tuple(STORED), {NOT_UNICODE: "1:2"}
    write_plan(file, Plan("id", steps, override_locks=True, basis=basis), "/web")
    assert json.loads(file.read_bytes())["steps"] == list(STORED.values())
    assert len(steps) == 5
    assert read_plan(file) == SavedPlan("/web", steps, True, basis)
