import pytest

from sayso.service.settings import SettingsError, load_settings
from sayso.service.wiring import open_app


async def start(home, toml="", **environment):
    (home / "sayso.toml").write_bytes(toml if isinstance(toml, bytes) else toml.encode())
    settings = load_settings(
        {"SAYSO_HOME": str(home)} | {f"SAYSO_{name}": value for name, value in environment.items()}
    )
    async with open_app(settings) as app:
        return settings, app


@pytest.mark.parametrize(
    ("environment", "cause"),
    [
        ({"TIMEZONE": "Mars/Olympus"}, "SAYSO_TIMEZONE is wrong: 'Mars/Olympus' is not a time zone"),
        ({"TIMEZONE": "../etc"}, "SAYSO_TIMEZONE is wrong"),
        ({"MODEL_TIMEOUT": "soon"}, "SAYSO_MODEL_TIMEOUT is wrong"),
        ({"MODEL_TIMEOUT": "-1"}, "SAYSO_MODEL_TIMEOUT is wrong"),
        ({"MODEL": "gpt"}, "write provider:name"),
        ({"MODEL": "nobody:thing"}, "SAYSO_MODEL is 'nobody:thing', which cannot be used"),
        ({"MODEL": "anthropic:claude-sonnet-5-5"}, "ANTHROPIC_API_KEY"),
        ({"MODEL": "groq:llama"}, "groq"),
        ({"MODEL_URL": "http://127.0.0.1:1/v1"}, "SAYSO_MODEL does not say"),
        ({"SANDBOX_URL": "localhost:8900"}, "SAYSO_SANDBOX_URL is wrong: must be an http"),
        ({"SANDBOX_URL": "http://localhost:port"}, "SAYSO_SANDBOX_URL is wrong"),
        ({"DATABASE_URL": "mysql://db"}, "postgresql://"),
    ],
)
async def test_a_wrong_variable_is_named_in_one_line(tmp_path, environment, cause):
    with pytest.raises(SettingsError, match=cause) as raised:
        await start(tmp_path, **environment)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("timezone = ", "not valid TOML"),
        ("time_zone = 'UTC'", "time_zone in sayso.toml is not a setting. Did you mean timezone?"),
        ("[providers.uberr]", "not installed. Did you mean uber?"),
        ("[providers.uber]\nmode = 'live'\nclient_id = 'a'", "providers.uber.client_secret in sayso.toml is missing"),
        ("[providers.uber]\nmode = 'live'\nclient_id = 'a'\nclientsecret = 'hunter2'", "Did you mean client_secret?"),
        ("[providers.uber]\nmode = 'real'\nclient_id = 'a'\nclient_secret = 'hunter2'", "providers.uber.mode"),
    ],
)
async def test_a_wrong_line_in_the_file_is_named_without_quoting_secrets(tmp_path, toml, cause):
    with pytest.raises(SettingsError, match=cause) as raised:
        await start(tmp_path, toml)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_a_file_saved_on_windows_reads_the_same_and_the_environment_wins(tmp_path, encoding):
    toml = 'timezone = "Europe/Lisbon"\r\nmodel_timeout = 5\r\n'.encode(encoding)
    settings, _ = await start(tmp_path, toml, MODEL_TIMEOUT=" 9 ", MODEL="")
    assert (settings.new_users_zone, settings.model_timeout) == ("Europe/Lisbon", 9)


async def test_a_model_is_never_guessed_from_a_key(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")
    _, app = await start(tmp_path)
    assert app.agent.model is None
