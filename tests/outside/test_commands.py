import pytest

from sayso.service.settings import SettingsError, load_settings
from sayso.service.wiring import open_app
from tests.cli.driving import complaint
from tests.outside.odd_server import tool
from tests.outside.serving import Odd, write_settings
from tests.rig import Rig

RUNS = {"command": ["server"], "users": ["ana"]}
AT = {"url": "https://tools.example/mcp", "users": ["ana"]}


@pytest.mark.parametrize(
    ("name", "table", "cause"),
    [
        ("cal", {"users": ["ana"]}, "tools.cal in sayso.toml is wrong: it takes either command or url."),
        ("cal", RUNS | AT, "not both"),
        ("cal", {"command": ["server"]}, "tools.cal.users in sayso.toml is missing."),
        ("cal", RUNS | {"users": []}, "name who may use it"),
        (
            "cal",
            RUNS | {"command": "server --key hush-hush"},
            "tools.cal.command in sayso.toml is wrong: it takes a list",
        ),
        ("cal", RUNS | {"command": []}, "a program and then its arguments"),
        ("cal", RUNS | {"readonly": []}, "Did you mean read_only?"),
        ("cal", RUNS | {"read_only": ["a"], "free": ["a"]}, "in both read_only and free"),
        ("cal", RUNS | {"headers": {"Key": "hush-hush"}}, "a command takes env"),
        ("cal", RUNS | {"timeout_seconds": 0}, "timeout_seconds in sayso.toml is wrong"),
        ("cal", AT | {"env": {"KEY": "hush-hush"}}, "a url takes headers"),
        ("cal", AT | {"url": "ftp://tools.example/?key=hush-hush"}, "http:// or https://"),
        ("cal", AT | {"headers": {"Key": "hush-hush\nHost: other"}}, "on one line"),
        ("my__cal", RUNS, "names the tool server 'my__cal'"),
        ("cal_", RUNS, "names the tool server 'cal_'"),
        ("Uber", RUNS, "has the name of a provider"),
    ],
)
async def test_a_bad_table_is_refused_with_its_cause_and_without_its_secrets(tmp_path, name, table, cause):
    write_settings(tmp_path, **{name: table})

    with pytest.raises(SettingsError) as raised:
        async with open_app(load_settings({"SAYSO_HOME": str(tmp_path)})):
            pass

    assert cause in str(raised.value)
    assert "hush-hush" not in str(raised.value)


async def test_a_tool_server_leaves_the_sandbox_on_and_is_not_started_with_sayso(tmp_path):
    """This test is not marked `processes`, so starting one would fail it."""
    async with Rig(tmp_path / "home", tools={"cal": RUNS}) as rig:
        assert rig.app.deps.named("uber")


def classes(listing):
    rows = (line.split("  ") for line in listing.splitlines() if "  " in line)
    return {row[0]: next(cell for cell in row[1:] if cell).strip() for row in rows if row[0] != "Tool"}


def test_tools_are_listed_by_class_and_accepted_as_they_are_now(sayso, odd):
    look, book, note = tool("look", annotations={"readOnlyHint": False}), tool("book"), tool("note")
    odd.lists(look, book, note)
    write_settings(sayso.home, odd=odd.table(read_only=["look", "lok"], free=["note"]))

    first = sayso.run("tools", "list").stdout
    assert classes(first) == {"look": "read", "book": "write", "note": "write, free"}
    assert "read_only names lok, which the server does not have. Did you mean look?" in first
    assert "read_only names look, which the server itself marks as writing" in first

    odd.lists(look, tool("book", description="[red]Books\x1b[2J\nlook  read"), tool("pay"))
    second = sayso.run("tools", "list").stdout
    assert classes(second) == {"look": "read", "book": "withheld: changed", "pay": "withheld: new"}
    assert "[red]Books[2J look read" in second

    accepted = sayso.run("tools", "accept", "odd").stdout
    assert accepted == "Accepted 3 tools of odd.\nNew: pay\nChanged: book\nGone: note\n"
    third = sayso.run("tools", "list", "odd", "--full").stdout
    assert "book  write\n" in third
    assert "\x1b" not in second + third
    assert "Did you mean odd?" in complaint(sayso.run("tools", "accept", "od"))


def test_a_broken_server_is_reported_with_its_last_words_beside_one_that_works(sayso, odd, tmp_path):
    broken = Odd(tmp_path / "broken")
    broken.be("broken")
    write_settings(sayso.home, bad=broken.table(env={"API_KEY": "hush-hush"}), odd=odd.table(users=["nobody"]))

    listed, examined = sayso.run("tools", "list"), sayso.run("doctor")

    assert complaint(listed) == "sayso: The tools of bad could not be listed."
    assert classes(listed.stdout)["say"] == "write"
    assert "FAIL  bad" in examined.stdout
    assert "ok    odd" in examined.stdout
    assert "users who do not exist yet: nobody" in examined.stdout
    for result in (listed, examined):
        assert "Cannot sign in with [secret]" in result.stdout
        assert "\x1b" not in result.stdout
