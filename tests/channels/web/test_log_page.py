"""The Log page."""

import re
import sqlite3
from contextlib import closing

from tests.channels.web.site import words


async def test_the_log_is_paged_without_gaps_and_says_when_it_has_been_altered(site, ana):
    for _ in range(12):
        await ana.say("/rules")
    seen, path = [], ["/log"]
    while path:
        assert "Verified just now" in (await ana.open(path[0])).text
        seen += map(int, re.findall(r'seq">(\d+)<', ana.page))
        path = re.findall(r'href="(/log\?before=\d+)"', ana.page)
    assert seen == list(range(site.store.state("ana").seq, 0, -1))
    with closing(sqlite3.connect(site.rig.settings.home / "sayso.db")) as database, database:
        for [trigger] in database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            database.execute(f"DROP TRIGGER {trigger}")
        database.execute("UPDATE log SET body = x'00' WHERE seq = ?", [seen[0]])
    assert f"Not verified: entry {seen[0]} was altered" in words((await ana.open("/log")).text)
