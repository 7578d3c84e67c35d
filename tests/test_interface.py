"""Nothing that docs/interface.md promises may go. Adding to it breaks nothing."""

import re
from pathlib import Path

import pytest

from tests.interface import PROMISED, surface
from tests.interface.notation import breaks, from_text
from tests.interface.python import MODULES

DOCS = Path(__file__).parents[1] / "docs"


@pytest.fixture
def promised():
    return from_text(PROMISED.read_text(encoding="utf-8"))


async def test_all_that_was_promised_is_still_there(promised, tmp_path):
    broken = list(breaks(promised, await surface(tmp_path)))
    assert not broken, "\n".join(broken)


def test_the_manual_lists_all_that_was_promised(promised):
    page, settings, operations = (
        (DOCS / f"{it}.md").read_text(encoding="utf-8") for it in ("interface", "configuration", "operations")
    )

    def missing(names, text):
        return [name for name in names if not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text)]

    listed = (*MODULES, "chat commands", "mcp tools", "sandbox paths")
    assert missing([name for subject in listed for name in promised[subject]], page) == []
    assert missing([route.replace("/", " /", 1) for route in promised["routes"]], page) == []
    assert missing(promised["settings"], settings) + missing(promised["metrics"], operations) == []
    for subject, parts in promised.items():
        if subject.startswith("command "):
            usages = re.findall(rf"`{subject.removeprefix('command ')}\b[^`]*`", page)
            assert (bool(usages), missing([it for it in parts if it[0] == "-"], " ".join(usages))) == (True, []), (
                subject
            )


@pytest.mark.parametrize(
    ("now", "broken"),
    [
        ("f = 1:a! b\ng = c", []),
        ("f = 1:a 2:b 3:c", []),
        ("g = 1:a! b", ["f is gone"]),
        ("f = 1:a!", ["f has lost b"]),
        ("f = 1:b 2:a!", ["f has lost 1:a!"]),
        ("f = a! b", ["f has lost 1:a!"]),
        ("f = 1:a! b! c!", ["f now requires b", "f now requires c"]),
    ],
)
def test_only_a_change_that_would_fail_a_caller_is_a_break(now, broken):
    assert list(breaks(from_text("f = 1:a! b"), from_text(now))) == broken
