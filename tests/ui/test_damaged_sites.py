import json
from pathlib import Path

import pytest

from tests.support.server import page
from tests.support.window import mirror, settle


@pytest.mark.parametrize(
    ("file", "values"), [("site.json", {"interval_minutes": "60"}), ("status.json", {"attempted_at": "noon"})]
)
def test_schedule_goes_on_beside_a_damaged_site(qtbot, running, site, other_site, file, values):
    site.routes["/"], other_site.routes["/"] = page("one", title="Damaged"), page("one", title="Sound")
    damaged, sound = (mirror(qtbot, running, each.url) for each in (site, other_site))
    app = running.workspace.app
    stored = app.site_folder(damaged) / file
    stored.write_text(json.dumps(json.loads(stored.read_text()) | values))
    other_site.routes["/"] = page("the new price", title="Sound")
    app.clock.now += 3600
    for _ in range(3):
        running.scheduler.tick()
        settle(qtbot, running.workspace)
    assert "the new price" in Path(sound.folder, "index.html").read_text()
