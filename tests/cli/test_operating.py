"""What an operator does on the first day, and the slips that they make."""

import re
import shutil

import pytest

from sayso.cli import backup, doctor, invite, search
from sayso.cli.process import CommandError
from sayso.scaffold.inbound import invitations
from sayso.service.channels import services_for
from sayso.service.first_run import first_run_link
from sayso.service.settings import SettingsError
from sayso.store import Store


@pytest.fixture
def home(rig, monkeypatch):
    monkeypatch.setenv("SAYSO_HOME", str(rig.settings.home))
    monkeypatch.delenv("DUFFEL_API_KEY", raising=False)
    return rig.settings.home


def test_an_invitation_links_to_the_port_that_is_served(sayso, monkeypatch, capsys):
    monkeypatch.setenv("SAYSO_HOME", str(sayso.home))
    invite.add("ana", None)
    invite.invite("ana")
    assert "if that is its port" in capsys.readouterr().out
    url = re.search(r"http://\S+", sayso.start("serve", "--port", "0").stdout.readline().decode())[0]
    invite.invite("ana")
    assert re.search(rf"Web: {url}/join/\S+\n", capsys.readouterr().out)


async def test_the_first_run_link_replaces_the_last_starts_but_never_an_invitation(rig):
    def start():
        return invitations.code_in(
            first_run_link(rig.store, rig.app.deps, "local", "UTC", "http://127.0.0.1:8800") or ""
        )

    def works(code):
        return rig.store.identities.owner(invitations.INVITATION, code) == "local"

    first, second = start(), start()
    assert (works(first), works(second)) == (False, True)
    invitation = invitations.invite(rig.store, "local", local=True)
    assert (start(), works(invitation)) == (None, True)


def test_a_user_added_with_a_zone_goes_into_the_configured_database(postgres, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path))
    monkeypatch.setenv("SAYSO_DATABASE_URL", postgres.new_database())
    invite.add("ana", "Europe/Lisbon")
    invite.list_users()
    assert (bool(re.search("^ana +invited", capsys.readouterr().out, re.MULTILINE)), Store.exists(tmp_path)) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("table", "cause"),
    [({}, "channels.telegram.token in sayso.toml is missing"), ({"tokn": "x"}, "Did you mean token?")],
)
async def test_a_channel_that_is_half_set_up_stops_the_server(rig, table, cause):
    with pytest.raises(SettingsError, match=cause):
        services_for(rig.app, rig.settings.but(channels={"telegram": table}))


def test_a_search_does_not_fall_back_to_the_sandbox_over_a_misspelt_provider(home):
    (home / "sayso.toml").write_text("[providers.dufel]\napi_key = 'duffel_test_x'")
    with pytest.raises(SettingsError, match="Did you mean duffel"):
        search.search({}, None, as_json=True)


def test_the_doctor_points_out_settings_that_are_not_read_or_that_anyone_can_read(home, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    home.chmod(0o755)
    for path in (tmp_path / ".env", home / "sayso.toml.txt", home / ".env"):
        path.touch()
        path.chmod(0o644)
    doctor.doctor()
    said = capsys.readouterr().out
    assert re.findall(r"(\S+) is not read", said) == [str(home / "sayso.toml.txt"), str(tmp_path / ".env")]
    assert f"Anyone on this machine can read {home / '.env'}" in said


async def test_a_backup_or_a_restore_names_the_path_at_fault_and_the_settings_that_it_lacks(
    rig, home, tmp_path, monkeypatch, capsys
):
    await rig.user(sample=False)
    with pytest.raises(CommandError, match="nowhere is not a folder"):
        backup.backup(tmp_path / "nowhere" / "backup")
    backup.backup(tmp_path / "backup")
    (new := tmp_path / "new").mkdir()
    shutil.copy(home / "sayso.key", new)
    monkeypatch.setenv("SAYSO_HOME", str(new))
    with pytest.raises(CommandError, match=r"sayso\.key as a backup"):
        backup.restore(home / "sayso.key")
    backup.restore(tmp_path / "backup")
    assert "A backup holds no settings" in capsys.readouterr().out
