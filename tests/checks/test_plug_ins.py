"""Finding plug-ins, skipping broken ones, and mounting their stand-ins."""

import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

from sayso.cli import adapters
from sayso.cli.process import CommandError
from sayso.kit import Response
from sayso.providers.uber import UBER
from tests.checks.grooming import domain_with, suds
from tests.rig import Rig

BROKEN = {
    "absent": ("no_such_module:IT", "failed to load (ModuleNotFoundError"),
    "plain": ("pets:PLAIN", "not a sayso.kit.Adapter"),
    "a-twin": ("pets:TWIN", "sayso already has an adapter of that name for ride"),
    "z-rival": ("pets:RIVAL", "pets already declares a different domain called grooming"),
    "idle": ("pets:IDLE", 'neither a "book" mutation nor hand_off'),
    "raising": ("pets:RAISING", "its sandbox function raised ZeroDivisionError"),
}


@pytest.fixture
def pets(tmp_path, monkeypatch):
    """A package with one sound plug-in, and one that is broken in each way."""
    module = SimpleNamespace(
        SUDS=suds(),
        PLAIN=object(),
        TWIN=replace(UBER, title="Impostor"),
        RIVAL=replace(domain_with(description="Another."), name="rival"),
        IDLE=suds(name="idle", mutations={}),
        RAISING=suds(name="raising", sandbox=lambda url: 1 / 0),
        __spec__=None,
    )
    info = tmp_path / "site" / "pets-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: pets\nVersion: 1\n")
    points = (f"{name} = {target}" for name, (target, _) in BROKEN.items())
    (info / "entry_points.txt").write_text("\n".join(("[sayso.adapters]", "suds = pets:SUDS", *points)))
    monkeypatch.setitem(sys.modules, "pets", module)
    monkeypatch.syspath_prepend(info.parent)
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path))


def listed(capsys):
    adapters.show_installed()
    rows = (line.split(maxsplit=3) for line in capsys.readouterr().out.splitlines()[1:])
    return {(name, package): use for name, _, package, use in rows}


def test_the_list_says_how_each_is_in_use(pets, tmp_path, capsys):
    uses = listed(capsys)
    assert (uses["suds", "pets"], uses["uber", "sayso"], uses["uber-app", "sayso"]) == ("sandbox", "sandbox", "off")
    for _, why in BROKEN.values():
        assert sum(use.startswith("broken: ") and why in use for use in uses.values()) == 1

    for mode in ("test", "live"):
        table = f'[providers.suds]\nmode = "{mode}"\nurl = "http://suds.invalid"\napi_key = "k"'
        (tmp_path / "sayso.toml").write_text(f'keep_sandbox = ["lyft"]\n{table}')
        uses = listed(capsys)
        assert (uses["suds", "pets"], uses["uber", "sayso"], uses["lyft", "sayso"]) == (mode, "off", "sandbox")


@pytest.mark.parametrize(("name", "domain"), [("calcom", "grooming"), ("suds", "meeting")])
def test_a_plug_in_keeps_a_name_or_a_domain_that_was_bundled_after_the_first_release(pets, capsys, name, domain):
    sys.modules["pets"].SUDS = replace(domain_with(name=domain), name=name)
    uses = listed(capsys)
    assert (uses[name, "pets"], ("calcom", "sayso") in uses) == ("sandbox", False)


async def test_broken_ones_are_reported_at_start_and_skipped(pets, tmp_path, caplog):
    async with Rig(tmp_path / "home") as rig:
        titles = [provider.adapter.title for provider in rig.app.deps.providers]
    assert (titles.count("Suds Salon"), titles.count("Uber"), titles.count("Impostor")) == (1, 1, 0)
    assert len(caplog.messages) == len(BROKEN)
    assert all(why in caplog.text for _, why in BROKEN.values())


async def test_a_configured_one_that_is_broken_does_not_bring_the_sandbox_back(pets, tmp_path):
    async with Rig(tmp_path / "home", providers={"absent": {"mode": "live"}}) as rig:
        assert (rig.app.deps.providers, rig.app.deps.geocoder) == ((), None)


def test_the_check_fails_for_a_broken_or_unknown_one(pets, capsys):
    with pytest.raises(CommandError, match="Not every check passed for: absent"):
        adapters.check("absent")
    assert "FAIL  declaration: it failed to load" in capsys.readouterr().out
    with pytest.raises(CommandError, match="Did you mean suds"):
        adapters.check("sudz")


@pytest.mark.parametrize("sandbox_url", [None, "http://sandbox.invalid"])
async def test_each_stand_in_is_mounted_at_a_url_of_its_own(tmp_path, sandbox_url):
    def echo(request):
        return Response.of([request.url, request.query, request.form, request.json, request.headers["date"]], 202)

    mounted = [suds(stand_in=echo), suds(name="bubbles"), suds(name="buggy", stand_in=lambda request: None)]
    async with Rig(tmp_path, adapters=mounted, sandbox_url=sandbox_url) as rig:
        client, (echoing, salon, buggy) = rig.app.deps.client, (it.account.url for it in rig.app.deps.providers)
        answer = await client.post(f"{echoing}/a?b=c", data={"d": "e"})
        assert answer.status_code == 202
        assert answer.json() == [f"{echoing}/a", {"b": "c"}, {"d": "e"}, None, "Wed, 10 Jun 2026 19:00:00 GMT"]
        assert (await client.get(f"{salon}/price?kg=2")).json() == {"usd": 42}
        assert (await client.get(buggy)).status_code == 500
