"""`sayso init`. Every service is on loopback, and a proxy that lets nothing through counts any other that is sought."""

import asyncio
import io
import os
import re
import socketserver
import threading
import tomllib
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pexpect
import pytest
import typer
from dotenv import dotenv_values
from pydantic import SecretStr

from sayso import kit
from sayso.cli import init as command
from sayso.cli.init import Flags
from sayso.cli.process import CommandError
from sayso.scaffold.inbound import invitations
from sayso.service import wiring
from sayso.service.plugins import PlugIn, faults_in
from sayso.service.settings import SettingsError, load_settings, model_environment
from tests.agent.model_server import failure, model_server
from tests.channels.chats.telegram_api import TOKEN, TelegramApi
from tests.checks.grooming import example
from tests.cli.driving import PATIENCE_SECONDS, button, only
from tests.rig import Rig
from tests.scaffold.booking import book

DUFFEL_KEY, LITEAPI_KEY = "duffel_test_sandbox", "sand_sandbox"


@pytest.fixture
def no_way_out():
    """The variables that send all but loopback to a proxy, which fails the test if it is used."""
    sought = []

    class Refusing(socketserver.StreamRequestHandler):
        def handle(self):
            sought.append(self.rfile.readline())

    with socketserver.TCPServer(("127.0.0.1", 0), Refusing) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.002,), daemon=True).start()
        url = f"http://127.0.0.1:{proxy.server_address[1]}"
        variables = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "ALL_PROXY": url, "NO_PROXY": "127.0.0.1"}
        yield variables | {name.lower(): value for name, value in variables.items()}
        proxy.shutdown()
    assert sought == []


@pytest.fixture
def home(tmp_path, monkeypatch, no_way_out):
    for name in ("DUFFEL_API_KEY", "LITEAPI_API_KEY", "TELEGRAM_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    for name, value in (no_way_out | {"SAYSO_HOME": str(tmp_path / "home")}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(os, "isatty", lambda _: False)
    yield tmp_path / "home"
    model_environment.restore()


@pytest.fixture
def init(home, monkeypatch, capsys):
    """Run it as a script would. Arguments in capitals are variables, and the rest are flags."""

    def run(**arguments):
        variables = {name: arguments.pop(name) for name in list(arguments) if name.isupper()}
        failed = False
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            try:
                command.init(Flags(**arguments))
            except typer.Exit:
                failed = True
            model_environment.restore()
        out, err = capsys.readouterr()
        assert not any(value in out + err for name, value in variables.items() if re.search("KEY|TOKEN", name))
        return SimpleNamespace(failed=failed, out=out, errors=err.splitlines())

    return run


@pytest.fixture
def nobody_there():
    with socketserver.TCPServer(("127.0.0.1", 0), socketserver.BaseRequestHandler) as server:
        return f"http://127.0.0.1:{server.server_address[1]}"


def saved(home):
    return tomllib.loads((home / "sayso.toml").read_text(encoding="utf-8"))


def write(home, name, text, encoding="utf-8"):
    home.mkdir(exist_ok=True)
    (home / name).write_bytes(text.encode(encoding))


def settings_files(home):
    return {path.name: path.read_bytes() for path in home.iterdir() if path.name.startswith((".", "sayso.toml"))}


def test_a_model_is_checked_and_its_key_saved_where_only_the_owner_can_read(init, home):
    with model_server() as server:
        result = init(model="small", model_url=server.url, SAYSO_MODEL_KEY="a$k'ey\\#1")
    settings = load_settings()
    assert (result.failed, result.out.splitlines()[-1], bool(server.requests)) == (False, "Next: sayso chat", True)
    assert (settings.model, settings.model_url, settings.model_key) == ("small", server.url, SecretStr("a$k'ey\\#1"))
    assert [path.stat().st_mode & 0o777 for path in (home, home / ".env", home / "sayso.toml")] == [0o700, 0o600, 0o600]
    assert settings_files(home).keys() == {".env", "sayso.toml"}


def test_a_refused_key_and_an_unreachable_service_are_told_apart_and_change_nothing(init, home, nobody_there):
    write(home, "sayso.toml", 'model = "anthropic:old"\n')
    write(home, ".env", "ANTHROPIC_API_KEY=the-old-key\n")
    before = settings_files(home)
    with model_server() as server:
        server.answers.extend([failure(401, "Incorrect API key: the-new-key")] * 3)
        refused = init(model="small", model_url=server.url, SAYSO_MODEL_KEY="the-new-key")
    unreached = init(telegram=True, urls=[f"telegram={nobody_there}"], TELEGRAM_TOKEN=TOKEN)
    [refusal], [outage] = refused.errors, unreached.errors
    assert ("refused" in refusal, "could not be reached" in outage) == (True, True)
    assert (refused.failed, unreached.failed, settings_files(home)) == (True, True, before)


def test_a_makers_key_is_tried_as_given_and_replaces_a_server_of_ones_own(init, home):
    write(home, ".env", "# mine\nSAYSO_MODEL=small\nSAYSO_MODEL_KEY=servers-key\nHF_TOKEN=kept\n")
    write(home, "sayso.toml", 'model_url = "http://127.0.0.1:1/v1"\n')
    with model_server() as server:
        server.answers.append(failure(401, "No such key"))
        through = {"ANTHROPIC_API_KEY": "a-new-key", "ANTHROPIC_BASE_URL": server.url}
        assert "refused" in init(model="anthropic:claude-sonnet-5-5", **through).errors[0]
    assert "ANTHROPIC_API_KEY" not in os.environ
    assert not init(model="anthropic:claude-sonnet-5-5", check=False, ANTHROPIC_API_KEY="a-new-key").failed
    expected = {"SAYSO_MODEL": "anthropic:claude-sonnet-5-5", "HF_TOKEN": "kept", "ANTHROPIC_API_KEY": "a-new-key"}
    assert (dotenv_values(home / ".env"), saved(home)) == (expected, {})
    assert (home / ".env").read_text().startswith("# mine\n")


def test_one_servers_key_is_kept_for_it_and_never_given_to_another(init):
    init(model="small", model_url="http://127.0.0.1:1/v1", check=False, SAYSO_MODEL_KEY="first-key")
    init(model="larger", model_url="http://127.0.0.1:1/v1/", check=False)
    assert load_settings().model_key == SecretStr("first-key")
    init(model="larger", model_url="http://127.0.0.1:2/v1", check=False)
    assert load_settings().model_key is None
    init(model="none")
    assert (load_settings().model, load_settings().model_url) == (None, None)


def test_a_variable_that_would_win_over_what_is_saved_is_pointed_out(init):
    result = init(geocoder="http://127.0.0.1:1", check=False, SAYSO_GEOCODER_URL="http://127.0.0.1:2")
    assert ["SAYSO_GEOCODER_URL" in line for line in result.errors] == [True]


HANDWRITTEN = """# The family's
timezone = "Europe/Lisbon"  # where we live

[providers.duffel]
mode = "test"
api_key = "duffel_test_old"  # from the dashboard

[[providers.duffel.payments]]
id = "balance"
label = "Ours"
users = ["ana", "local"]
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_running_it_again_keeps_what_is_there(init, home, encoding):
    write(home, "sayso.toml", HANDWRITTEN.replace("\n", "\r\n"), encoding)
    flags = {"providers": ["duffel", "calcom"], "geocoder": "http://127.0.0.1:1", "check": False}
    assert not init(**flags).failed
    once = settings_files(home)
    assert set(HANDWRITTEN.splitlines()) <= set(once["sayso.toml"].decode().splitlines())
    assert (load_settings().geocoder_url, saved(home)["providers"]["calcom"]) == ("http://127.0.0.1:1", {})
    assert (init(**flags).failed, settings_files(home)) == (False, once)


def test_a_live_key_replaces_a_test_one_with_its_mode_and_keeps_who_may_pay(init, home):
    write(home, "sayso.toml", HANDWRITTEN)
    result = init(providers=["duffel"], check=False, DUFFEL_API_KEY="duffel_live_new")
    payments = [{"id": "balance", "label": "Ours", "users": ["ana", "local"]}]
    assert saved(home)["providers"]["duffel"] == {"api_key": "duffel_live_new", "payments": payments}
    assert ("bookings are real" in result.out, "if your account includes it" in result.out) == (True, True)


@pytest.mark.parametrize(
    "text",
    [
        "providers = { calcom = {} }\n",
        'providers.calcom.mode = "live"\n',
        '[providers.calcom]\n[channels.telegram]\ntoken = "1:a"\n[providers.uber-app]',
        '[providers]\nduffel = { api_key = "duffel_test_old" }\ncalcom = {}\n',
    ],
)
def test_a_table_is_added_however_the_file_is_laid_out(init, home, text):
    write(home, "sayso.toml", text)
    result = init(providers=["duffel"], geocoder="http://127.0.0.1:1", check=False, DUFFEL_API_KEY=DUFFEL_KEY)
    settings = load_settings()
    assert (result.errors, settings.geocoder_url) == ([], "http://127.0.0.1:1")
    assert ("calcom" in settings.providers, settings.providers["duffel"]["api_key"]) == (True, DUFFEL_KEY)


def test_a_table_that_sayso_does_not_know_is_kept_and_named(init, home):
    write(home, "sayso.toml", "[notes]\nmine = 1\n")
    with pytest.raises(CommandError, match=r"will not start .* notes"):
        init(providers=["calcom"], check=False)
    assert saved(home) == {"notes": {"mine": 1}, "providers": {"calcom": {}}}


@pytest.mark.parametrize(("name", "text"), [("sayso.toml", "model = "), (".env", "KEY='open")])
def test_a_file_that_cannot_be_read_is_left_alone(init, home, name, text):
    write(home, name, text)
    with pytest.raises(SettingsError, match=re.escape(name)):
        init(providers=["calcom"], check=False)
    assert settings_files(home) == {name: text.encode()}


def test_a_save_that_is_interrupted_leaves_the_file_whole(init, home, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    write(home, "sayso.toml", HANDWRITTEN)
    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        init(providers=["calcom"], check=False)
    assert settings_files(home) == {"sayso.toml": HANDWRITTEN.encode()}


def test_a_linked_file_stays_a_link(init, home, tmp_path):
    home.mkdir()
    (tmp_path / "kept.toml").write_text("# elsewhere\n")
    (home / "sayso.toml").symlink_to(tmp_path / "kept.toml")
    init(providers=["calcom"], check=False)
    assert ((home / "sayso.toml").is_symlink(), "calcom" in (tmp_path / "kept.toml").read_text()) == (True, True)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({}, "no terminal"),
        ({"providers": ["dufel"]}, "Did you mean duffel"),
        ({"providers": ["uber"]}, "takes one of"),
        ({"model_url": "http://127.0.0.1:1"}, "needs --model"),
        ({"providers": ["duffel"], "urls": ["dufel=http://127.0.0.1:1"]}, "--url takes"),
        ({"providers": ["duffel"], "urls": ["duffel"]}, "--url takes"),
    ],
)
def test_wrong_flags_are_refused_before_anything_is_done(init, home, flags, cause):
    with pytest.raises(CommandError, match=cause):
        init(**flags)
    assert not home.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"providers": ["duffel"]}, "DUFFEL_API_KEY"),
        ({"providers": ["duffel"], "DUFFEL_API_KEY": "sk-another-kind"}, "starts with duffel_test_"),
        ({"providers": ["duffel"], "DUFFEL_API_KEY": "duffel_test_“a”"}, "strange character"),
        ({"providers": ["duffel"], "DUFFEL_API_KEY": DUFFEL_KEY, "urls": ["duffel=localhost"]}, "http://"),
        ({"telegram": True, "TELEGRAM_TOKEN": "no-colon"}, "@BotFather"),
        ({"model": "anthropic:claude-sonnet-5-5"}, "ANTHROPIC_API_KEY"),
        ({"model": "qwen3"}, "provider:name"),
        ({"geocoder": "photon"}, "http://"),
    ],
)
def test_what_is_missing_or_malformed_gets_one_sentence_and_is_not_saved(init, home, arguments, cause):
    result = init(**arguments)
    assert (result.failed, [cause in line for line in result.errors], settings_files(home)) == (True, [True], {})


def test_the_public_geocoder_is_only_ever_chosen_and_comes_with_what_it_discloses(init, home):
    init(providers=["calcom"], check=False)
    assert load_settings().geocoder_url is None
    result = init(geocoder="public", check=False)
    assert (load_settings().geocoder_url, "homes" in result.out) == ("https://photon.komoot.io", True)


async def test_the_owner_gets_a_link_into_the_bot_that_makes_them_no_guest(init):
    async with TelegramApi(lambda: datetime.now(UTC), by_webhook=False) as api:
        flags = {"telegram": True, "urls": [f"telegram={api.url}"]}
        refused = await asyncio.to_thread(init, **flags, TELEGRAM_TOKEN="1:wrong")
        result = await asyncio.to_thread(init, **flags, TELEGRAM_TOKEN=TOKEN)
    code = re.search(r"https://t\.me/sample_bot\?start=(\S+)", result.out)[1]
    store = load_settings().open_store()
    assert (store.identities.owner(invitations.INVITATION, code), store.state("local").chat.welcome) == ("local", None)
    store.close()
    assert ("does not accept" in refused.errors[0], "sayso serve" in result.out, set(api.calls)) == (
        True,
        True,
        {"getMe"},
    )


async def test_a_booking_made_in_the_sandbox_is_pointed_out_once_that_is_off(init, home):
    async with Rig(home) as rig:
        await book(await rig.user())
    assert "Left over" not in (await asyncio.to_thread(init, model="none")).out
    assert "1 earlier sandbox booking," in (await asyncio.to_thread(init, providers=["calcom"], check=False)).out


def test_a_plug_in_joins_by_declaring_what_to_ask(init, home, monkeypatch):
    sign_up = kit.SignUp(about="Grooming.", settings={"mode": "live or test", "api_key": "Ask at the desk."})
    suds = replace(example.SUDS, sign_up=sign_up)
    monkeypatch.setattr(command, "installed_adapters", lambda: [suds])
    monkeypatch.setattr(wiring, "plug_ins", lambda: [PlugIn("suds", "suds", suds)])
    result = init(providers=["suds"], urls=["suds=http://127.0.0.1:1"], SUDS_MODE="test", SUDS_API_KEY="a-suds-key")
    expected = {"mode": "test", "api_key": "a-suds-key", "url": "http://127.0.0.1:1"}
    assert (result.errors, saved(home)["providers"]["suds"]) == ([], expected)
    assert "which is no setting" in str(faults_in(replace(suds, sign_up=replace(sign_up, settings={"key": ""}))))


@pytest.mark.parametrize(("name", "key"), [("duffel", "duffel_test_wrong"), ("liteapi", "sand_wrong")])
def test_a_provider_that_fails_its_check_costs_only_its_own_part(init, home, sandbox_url, nobody_there, name, key):
    def cause(url):
        urls = [f"{name}={url}", f"calcom={sandbox_url}/calcom"]
        result = init(providers=[name, "calcom"], urls=urls, **{f"{name.upper()}_API_KEY": key})
        assert (result.failed, len(result.errors), list(saved(home)["providers"])) == (True, 1, ["calcom"])
        return result.errors[0]

    assert "refused the credentials" in cause(f"{sandbox_url}/{name}")
    assert "could not be reached" in cause(nobody_there)


@pytest.fixture
def interview(sayso, sandbox_url, no_way_out):
    sayso.env = {name: value for name, value in sayso.env.items() if not name.endswith("_API_KEY")} | no_way_out
    program, *arguments = sayso.command
    urls = [f"--url={name}={sandbox_url}/{name}" for name in ("calcom", "duffel", "liteapi")]
    screen = pexpect.spawn(program, [*arguments, "init", *urls], env=sayso.env, encoding="utf-8")
    screen.logfile_read, screen.timeout, screen.delaybeforesend = io.StringIO(), PATIENCE_SECONDS, None
    yield screen
    screen.close(force=True)


def answer(screen, *exchanges):
    for question, reply in exchanges:
        screen.expect(f"{question}[^\n]*: $")
        screen.sendline(reply)


UP_TO_DUFFEL = (("Which", ""), ("up Telegram", ""), ("up Cal.com", "y"), ("up Duffel", "y"))


def test_a_person_goes_from_an_empty_folder_to_a_booking(interview, sayso, sandbox, sandbox_url):
    mistyped = (("API key", "duffel_test_mistyped"), ("Which", "nine"), ("Which", ""), ("API key", DUFFEL_KEY))
    geocoder = (("up Uber", ""), ("Which", "2"), ("Its address", f"{sandbox_url}/photon"))
    answer(interview, *UP_TO_DUFFEL, *mistyped, ("up LiteAPI", "y"), ("API key", LITEAPI_KEY), *geocoder)
    interview.expect(pexpect.EOF)
    shown = interview.logfile_read.getvalue()
    assert (interview.wait(), "Duffel refused" in shown, "Next: sayso chat" in shown) == (0, True, True)
    assert not any(key in shown for key in ("mistyped", DUFFEL_KEY, LITEAPI_KEY))
    assert sayso.run("doctor").returncode == 0

    chat = sayso.chat()
    chat.say("I'm Ana Silva, ana@example.com, +1 212 555 0123")
    listed = only(chat.say("Find me a hotel in Boston on Friday for two nights"), "options")
    card = only(chat.send({"press": listed["options"][0]["action"]}), "proposal")
    chat.send({"press": button(card)})
    assert len(sandbox.bookings()) == 1


def test_ctrl_c_keeps_all_that_was_answered(interview, sayso):
    answer(interview, *UP_TO_DUFFEL)
    interview.expect("API key[^\n]*: $")
    interview.send("duffel_te")
    interview.sendintr()
    interview.expect(pexpect.EOF)
    assert (interview.wait(), list(saved(sayso.home)["providers"])) == (130, ["calcom"])
    assert "Traceback" not in interview.logfile_read.getvalue()


def test_an_account_without_hotels_is_saved_for_flights_and_said_to_have_none(init, home, sandbox):
    sandbox.arm("no-stays")
    result = init(providers=["duffel"], urls=[f"duffel={sandbox.url}/duffel"], DUFFEL_API_KEY=DUFFEL_KEY)
    assert (result.failed, "Stays" in result.out, saved(home)["providers"]["duffel"]["api_key"]) == (
        False,
        True,
        DUFFEL_KEY,
    )
    assert re.search(r"Flight +Duffel \(test\)\n +No provider .*stay", result.out)
