"""The example, built and installed as a third party's package would be. Nothing is downloaded."""

import shutil
import subprocess
import sys

import pytest

from tests.checks.grooming import EXAMPLE, KEY
from tests.cli.driving import Sayso, button, only


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    source = shutil.copytree(EXAMPLE, folder / "source", ignore=shutil.ignore_patterns("__pycache__"))
    options = ("--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--target", folder / "site")
    result = subprocess.run([sys.executable, "-m", "pip", "install", *options, source], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    shutil.rmtree(source)
    return folder / "site"


@pytest.fixture
def sayso(tmp_path, site):
    command = Sayso(tmp_path / "home")
    command.env["PYTHONPATH"] = str(site)
    yield command
    command.stop_all()


def test_it_is_under_a_hundred_lines():
    files = [path for path in EXAMPLE.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    assert sum(len(path.read_text().splitlines()) for path in files) < 100


def test_a_new_domain_is_asked_about_capped_gated_and_explained(sayso):
    chat = sayso.chat()
    chat.send({"press": button(only(chat.say("Cap grooming at $80 a booking"), "proposal"))})
    asked = only(chat.say("Get Biscuit groomed on Saturday"), "question")
    assert [field["name"] for field in asked["fields"]] == ["kg"]
    card = only(chat.say("52"), "proposal")
    assert (card["proposal"]["price"]["amount"], card["proposal"]["over_cap"]) == ("92.00", True)

    card = only(chat.say("yes"), "proposal")  # over a cap, only a press counts
    [refusal] = chat.send({"press": button(card)})
    assert "above our weight limit" in refusal["text"]

    card = only(chat.say("Make it 25 kg"), "proposal")
    assert not card["proposal"]["over_cap"]
    assert "Bring Biscuit in" in only(chat.say("yes"), "receipt")["text"]
    chat.say("My card is 4242 4242 4242 4242")
    chat.finish()

    story, log = sayso.run("why", card["plan"]).stdout, sayso.run("log", "export").stdout
    assert "Dogs over 40 kg are above our weight limit" in story
    assert log.count('"provider.writing"') == log.count('"gate.claimed"') == 2
    assert KEY not in story + log
    assert "[card ending 4242]" in log
    assert "4242 4242" not in log


def test_it_is_checked_against_its_stand_in_whatever_the_settings_say(sayso):
    sayso.home.mkdir()
    (sayso.home / "sayso.toml").write_text(
        '[providers.suds]\nmode = "live"\nurl = "http://suds.invalid"\napi_key = "k"'
    )
    result = sayso.run("adapter", "check", "suds", SAYSO_SANDBOX_URL="http://elsewhere.invalid")
    assert (result.returncode, result.stderr) == (0, "")
    assert "  ok    sample: it was booked\n" in result.stdout
    assert [path.name for path in sayso.home.iterdir()] == ["sayso.toml"]
