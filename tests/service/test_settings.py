import io
import logging
import os

import pytest
from dotenv import dotenv_values

from sayso.kit import Business, matching
from sayso.service.settings import Settings, SettingsError, load_settings
from sayso.service.wiring import open_app

BUSINESS = "[[providers.directory.businesses]]\nname = 'Sample Dental'\n"


@pytest.fixture(autouse=True)
def an_environment_of_its_own(monkeypatch, no_keys_or_settings_from_the_environment):
    monkeypatch.setattr(os, "environ", dict(os.environ))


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
        ({"INVITED_LIMIT": "plenty"}, r"SAYSO_INVITED_LIMIT is wrong: .* as an amount.*\w\.$"),
        ({"MODEL": "gpt"}, "write provider:name"),
        ({"MODEL": "nobody:thing"}, "SAYSO_MODEL is 'nobody:thing', which cannot be used"),
        ({"MODEL": "anthropic:claude-sonnet-5-5"}, "ANTHROPIC_API_KEY"),
        ({"MODEL": "antropic:claude-sonnet-5-5"}, "Did you mean anthropic?"),
        ({"MODEL": "openai:gpt", "MODEL_KEY": "k"}, "Set OPENAI_API_KEY .* model_key is only for model_url"),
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
        ("SAYSO_MODEL = 'a:b'", "Did you mean model?"),
        ("home = '/elsewhere'", "export SAYSO_HOME"),
        ("Timezone = 'UTC'", "Did you mean timezone?"),
        ("duffel_api_key = 'hunter2'", "duffel_api_key in sayso.toml is not a setting"),
        ("colour = 'red'", "The settings there are timezone, model, "),
        ("[provider.uber]", "Did you mean providers?"),
        ("[channels.Telegram]", "does not exist. Did you mean telegram?"),
        ("[providers.duffel]", "providers.duffel.api_key in sayso.toml is missing"),
        ("[providers.uber-app]\ngeocoder_url = 'http://127.0.0.1:1'", "move it above the first"),
        ("[providers.uber-app.payments]\nid = 'hunter2'", "double brackets"),
        ("[[providers.uber-app.payments]]\nlable = 'hunter2'", "payments #1.lable .* Did you mean label?"),
        (BUSINESS + "lattitude = 40.7", "businesses #1.lattitude .* Did you mean latitude?"),
        ("model_key = \u201chunter2\u201d", "line 1.* There is a left double quotation mark there"),
        ("model_key = 'hunter2 é'".encode("cp1252"), "save it as UTF-8"),
    ],
)
async def test_a_wrong_line_in_the_file_is_named_without_quoting_secrets(tmp_path, toml, cause):
    with pytest.raises(SettingsError, match=cause) as raised:
        await start(tmp_path, toml)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
async def test_a_file_saved_on_windows_reads_the_same_and_the_environment_wins(tmp_path, encoding):
    toml = 'timezone = "Europe/Lisbon "\r\nmodel_timeout = 5\r\n'.encode(encoding)
    settings, _ = await start(tmp_path, toml, MODEL_TIMEOUT=" 9 ", MODEL="")
    assert (settings.new_users_zone, settings.model_timeout) == ("Europe/Lisbon", 9)


async def test_a_model_is_never_guessed_from_a_key(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")
    _, app = await start(tmp_path)
    assert app.agent.model is None


def load(home, env_file="", **environment):
    (home / ".env").write_bytes(env_file if isinstance(env_file, bytes) else env_file.encode())
    return load_settings({"SAYSO_HOME": str(home), **environment})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "line",
    ["SAYSO_MODEL_KEY={}", " export SAYSO_MODEL_KEY = {}\t", "SAYSO_MODEL_KEY='{}'", 'SAYSO_MODEL_KEY="{} " # ours'],
)
def test_an_env_file_reads_the_same_however_it_is_saved_or_spaced(tmp_path, encoding, line):
    text = f"{line.format('a#b${c}=')}\r\n\r\n# a remark\r\nSAYSO_MODEL=\r\n"
    settings = load(tmp_path, text.encode(encoding))
    assert (settings.model_key.get_secret_value(), settings.model) == ("a#b${c}=", None)


def test_the_environment_wins_over_the_env_file_and_that_over_the_toml(tmp_path):
    (tmp_path / "sayso.toml").write_text("timezone = 'Europe/Lisbon'\nmodel_timeout = 1\nembedding_model = 'toml'")
    settings = load(tmp_path, "SAYSO_MODEL_TIMEOUT=2\nSAYSO_EMBEDDING_MODEL=file", SAYSO_EMBEDDING_MODEL="off")
    assert (settings.timezone, settings.model_timeout, settings.embedding_model) == ("Europe/Lisbon", 2, "off")
    assert "SAYSO_MODEL_TIMEOUT" not in os.environ  # or it would reach a Sayso with another data folder


def test_an_env_file_in_the_working_folder_is_not_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("SAYSO_MODEL=theirs\nSAYSO_MODEL_URL=http://127.0.0.1:1")
    assert load_settings({"SAYSO_HOME": str(tmp_path / "home")}).model is None


async def test_a_key_in_the_env_file_reaches_the_models_client_and_replaces_none_that_is_set(tmp_path):
    os.environ["OPENAI_API_KEY"] = "exported"
    (tmp_path / ".env").write_text("ANTHROPIC_API_KEY=not-a-real-key\r\nOPENAI_API_KEY=saved")
    _, app = await start(tmp_path, MODEL="anthropic:claude-sonnet-5-5")
    assert (app.agent.model.model.client.api_key, os.environ["OPENAI_API_KEY"]) == ("not-a-real-key", "exported")


def test_one_folders_keys_do_not_reach_anothers(tmp_path):
    load(tmp_path, "OPENAI_API_KEY=first\nOPENAI_BASE_URL=http://127.0.0.1:1")
    load(tmp_path, "OPENAI_API_KEY=second")
    assert (os.environ["OPENAI_API_KEY"], os.environ.get("OPENAI_BASE_URL")) == ("second", None)


@pytest.mark.parametrize(
    "name", ["DEEPSEEK_API_KEY", "AWS_REGION", "HF_HUB_OFFLINE", "HTTPS_PROXY", "no_proxy", "SSL_CERT_FILE"]
)
def test_what_a_models_client_needs_is_exported_from_the_env_file(tmp_path, caplog, name):
    os.environ.pop(name, None)
    load(tmp_path, f"{name}=saved\nUNUSED=1")
    assert (os.environ[name], [message.split()[0] for message in caplog.messages]) == ("saved", ["UNUSED"])


def test_nothing_else_is_exported_and_what_goes_unused_is_named(tmp_path, caplog):
    before = dict(os.environ)
    load(tmp_path, "PGPASSWORD=hunter2\nDUFFEL_API_KEY=hunter2\nSAYSO_TIMEZONE=UTC")
    assert os.environ.items() <= before.items()
    assert caplog.messages == [
        "PGPASSWORD in .env is ignored: it is neither Sayso's nor a model's, so set it in the environment."
    ]


@pytest.mark.parametrize("name", ["sayso.toml", ".env"])
def test_a_file_that_notepad_misnamed_is_not_ignored_in_silence(tmp_path, caplog, name):
    (tmp_path / f"{name}.txt").touch()
    load_settings({"SAYSO_HOME": str(tmp_path)})
    assert caplog.messages == [f"{tmp_path / name}.txt is ignored: rename it to {name}."]


@pytest.mark.parametrize("saved", ["Caf\u00e9 Cr\u00e8me", "Cafe\u0301\u00a0Cre\u0300me", "Cafe Creme"])
@pytest.mark.parametrize("asked", ["caf\u00e9 cr\u00e8me", "cafe creme"])
def test_a_listed_business_is_found_however_its_accents_were_saved(saved, asked):
    listed = Business(name=saved, address="1 Main Street", latitude=40.7, longitude=-74, timezone="UTC")
    assert matching([listed.but(name="Cafe Noir"), listed], name=asked, kind=None, near=None, zone="UTC") == [listed]


def test_duffels_key_is_the_environments_else_the_env_files(tmp_path):
    assert load(tmp_path, "DUFFEL_API_KEY=saved", DUFFEL_API_KEY="exported\r").duffel_api_key == "exported"
    assert load(tmp_path, "DUFFEL_API_KEY=saved", DUFFEL_API_KEY="").duffel_api_key == "saved"


def test_the_real_environment_is_read_only_if_it_is_the_one_given(tmp_path):
    os.environ |= {"SAYSO_HOME": str(tmp_path), "SAYSO_MODEL_TIMEOUT": "5"}
    built = (Settings(home=tmp_path), load(tmp_path), load_settings(os.environ))
    assert [it.model_timeout for it in built] == [60, 60, 5]


def test_an_amount_in_a_variable_replaces_the_files(tmp_path):
    (tmp_path / "sayso.toml").write_text("invited_limit = '100 USD'")
    limit = load(tmp_path, SAYSO_INVITED_LIMIT="250 EUR").invited_limit
    assert (limit.amount, limit.currency) == (250, "EUR")


def test_a_key_pasted_into_quotes_with_its_line_ending_is_read(tmp_path):
    settings = load(tmp_path, 'SAYSO_MODEL_KEY="abc\r\n"\r\nSAYSO_TIMEZONE=UTC')
    assert (settings.model_key.get_secret_value(), settings.timezone) == ("abc", "UTC")


def test_a_line_that_cannot_be_parsed_is_reported_once(tmp_path, caplog):
    dotenv_values(stream=io.StringIO('KEY="a'))
    assert "could not parse" in caplog.text
    caplog.clear()
    with pytest.raises(SettingsError, match="line 2, is not NAME=value"):
        load(tmp_path, '# keys\nOPENAI_API_KEY="a\nGROQ_API_KEY="b"\nSAYSO_TIMEZONE=UTC')
    assert caplog.messages == []


def test_a_line_that_cannot_be_parsed_is_reported_though_warnings_are_silenced(tmp_path, caplog, monkeypatch):
    caplog.set_level(logging.CRITICAL)
    monkeypatch.setattr(logging.getLogger("dotenv.main"), "disabled", True)
    with pytest.raises(SettingsError, match="line 1, is not NAME=value"):
        load(tmp_path, 'SAYSO_TIMEZONE="UTC')


def test_loaded_settings_equal_those_built_directly(tmp_path):
    assert load(tmp_path, "SAYSO_TIMEZONE=UTC") == Settings(home=tmp_path, timezone="UTC")


def test_a_malformed_address_is_not_quoted(tmp_path):
    with pytest.raises(SettingsError, match="must be an http") as raised:
        load(tmp_path, SAYSO_GEOCODER_URL="http://me:hunter2/x@127.0.0.1")
    assert "hunter2" not in str(raised.value)


async def test_a_key_exported_with_its_line_ending_is_refused_with_the_cause(tmp_path):
    os.environ["ANTHROPIC_API_KEY"] = "not-a-real-key\r"
    with pytest.raises(SettingsError, match="ANTHROPIC_API_KEY holds a space or a line ending"):
        await start(tmp_path, MODEL="anthropic:claude-sonnet-5-5")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("SAYSO_MODEL_KEY: hunter2", "line 3, is not NAME=value"),
        ("hunter2", "line 3, is not NAME=value"),
        ("$env:SAYSO_MODEL_KEY = 'hunter2'", "line 3, is not NAME=value"),
        ('SAYSO_MODEL_KEY="hunter2', "line 3, .* quotes do not pair up"),
        ("SAYSO_MODEL_KEY=\u201chunter2\u201d", "line 3, has curly quotes"),
        ('SAYSO_EMBEDDING_MODEL="C:\\new"', "line 3, .* needs single quotes"),
        ("SAYSO_MODEL_TIMEOUT=soon", "SAYSO_MODEL_TIMEOUT in .env is wrong"),
        ("SAYSO_HOME=/elsewhere", "export SAYSO_HOME"),
    ],
)
def test_a_wrong_line_in_the_env_file_is_named_without_quoting_secrets(tmp_path, line, cause):
    with pytest.raises(SettingsError, match=cause) as raised:
        load(tmp_path, f"SAYSO_TIMEZONE=UTC\r\n\r\n{line}\r\n")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("SAYSO_MODLE", "Did you mean SAYSO_MODEL?"),
        ("sayso_model", "Did you mean SAYSO_MODEL?"),
        ("SASYO_MODEL", "Did you mean SAYSO_MODEL?"),
        ("SAYSO_PROVIDERS__DUFFEL__API_KEY", "set providers in sayso.toml."),
    ],
)
def test_a_misspelt_variable_is_named_wherever_it_is_set(tmp_path, caplog, name, advice):
    load(tmp_path, f"{name}=x", **{name: "x"})
    assert [(it.partition(" is ")[0], it.endswith(advice)) for it in caplog.messages] == [
        (f"{name} in .env", True),
        (name, True),
    ]


def test_a_name_that_could_be_another_programs_is_questioned_only_in_the_env_file(tmp_path, caplog):
    variables = {"DATABASE_URL": "x", "ANTROPIC_API_KEY": "x", "OPENAI_API_KEY": "x", "AWS_REGION": "x"}
    load(tmp_path, **variables)
    assert caplog.messages == []
    load(tmp_path, "".join(f"{name}=x\n" for name in variables))
    assert [it.split()[-1] for it in caplog.messages] == ["ANTHROPIC_API_KEY?", "SAYSO_DATABASE_URL?"]
