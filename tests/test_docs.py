"""The examples in the README and the manual work, and their links lead somewhere."""

import io
import json
import os
import re
import shlex
import textwrap
import tomllib
from datetime import timedelta
from pathlib import Path

import pytest
import typer

import sayso
import sayso.checks
from sayso import kit
from sayso.channels.pipe import Transcript
from sayso.checks.evaluation.cases import load_cases
from sayso.cli.app import app
from sayso.service.channels import services_for
from sayso.service.settings.loading import VARIABLES, load_settings
from sayso.service.wiring import open_app
from tests.checks.grooming import EXAMPLE, example

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md")))
}
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)
PROSE = {name: FENCED.sub("", text) for name, text in PAGES.items()}
RUN_ELSEWHERE = ("docs/python.md", "docs/flight-search.md")
"""Whole programs, which tests/test_api.py and tests/flights run."""

on_every_page = pytest.mark.parametrize("page", PAGES)


def on_blocks(*languages, pages=PAGES, holding=""):
    found = {
        f"{page}:{PAGES[page][: block.start()].count(chr(10)) + 1}": textwrap.dedent(block[2])
        for page in pages
        for block in FENCED.finditer(PAGES[page])
        if block[1] in languages and re.search(holding, block[2], re.MULTILINE)
    }
    assert found, f"The manual has no such {languages[0]} block."
    return pytest.mark.parametrize("block", found.values(), ids=list(found))


@pytest.fixture
def home(tmp_path, monkeypatch, no_keys_or_settings_from_the_environment):
    monkeypatch.setattr(os, "environ", dict(os.environ, SAYSO_HOME=str(tmp_path), SAYSO_EMBEDDING_MODEL="off"))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@on_blocks("python", pages=[page for page in PAGES if page not in RUN_ELSEWHERE])
def test_python_runs(block, home):
    names = {"sayso": sayso, "kit": kit, "timedelta": timedelta, "SUDS": example.SUDS, "input": lambda _: "y"}
    exec(block, names)
    for name in [name for name in names if name.startswith("test_")]:
        names[name]()


@on_blocks("toml", holding=r"\A(?! *\[(\[case|project))")
async def test_settings_load_once_their_blanks_are_filled(block, rig, home):
    (home / "sayso.toml").write_text(re.sub(r"…|\.\.\.", "x" * 16, block), encoding="utf-8")
    settings = load_settings({"SAYSO_HOME": str(home), "SAYSO_PUBLIC_URL": "https://sayso.example"})
    # Nothing is started, so nothing is called.
    async with open_app(settings.but(home=rig.settings.home), model=rig.model) as opened:
        services_for(opened, settings)
        assert settings.providers.keys() <= {provider.adapter.name for provider in opened.deps.providers}


@on_blocks("dotenv")
def test_an_env_file_loads(block, home, caplog):
    load_settings({"SAYSO_HOME": str(home), "SAYSO_MODLE": "misspelt"})
    assert "SAYSO_MODLE" in caplog.text
    caplog.clear()
    (home / ".env").write_text(block, encoding="utf-8")
    assert (load_settings({"SAYSO_HOME": str(home)}).model_fields_set > {"home"}, caplog.messages) == (True, [])


@on_blocks("toml", holding=r"\A *\[\[case")
def test_cases_load(block, home):
    (home / "cases.toml").write_text(block, encoding="utf-8")
    assert len(load_cases(home / "cases.toml")) == block.count("[[case]]")


@on_blocks("toml", holding=r"\A *\[project")
def test_an_entry_point_is_the_examples(block):
    real = tomllib.loads((EXAMPLE / "pyproject.toml").read_text(encoding="utf-8"))
    assert tomllib.loads(block)["project"].items() <= real["project"].items()


@on_blocks("json")
def test_json_parses(block):
    assert isinstance(json.loads(block), dict | list)


def command_in(words):
    """The command that these words name, and the words that are left."""
    command = typer.main.get_command(app)
    while words and hasattr(command, "commands") and not words[0].startswith("-"):
        command, words = command.commands[words[0]], words[1:]
    return command, words


@on_blocks("sh", "console", holding=r"^ *(\$ )?(\w+=\S+ )*sayso ")
def test_command_lines_parse(block):
    for line in re.findall(r"^(?:\$ )?(?:\w+=\S+ )*sayso (.*)", block, re.MULTILINE):
        ours = re.split(r" [|<>&]", re.sub(r"\$\(.*?\)", "x", line))[0]
        command, words = command_in(shlex.split(ours, comments=True))
        assert words in (["--help"], ["--version"]) or command.make_context("sayso", words).args == []


@on_every_page
def test_the_commands_flags_and_variables_that_are_mentioned_exist(page):
    for usage in re.findall(r"`sayso ([^`]+)`", PROSE[page]):
        command, words = command_in(re.sub(r"\\\|\w+", "", usage).split())
        flags = {"--help", *(flag for option in command.params for flag in option.opts)}
        assert set(re.findall(r"--[\w-]+", " ".join(words))) <= flags, usage
    assert set(re.findall(r"\bSAYSO_(?!TEST_)[A-Z_]+", PAGES[page])) <= VARIABLES.keys()


@on_every_page
def test_the_files_that_are_mentioned_exist(page):
    paths = re.findall(r"`((?:\w+/)+\w+\.py)`", PROSE[page])
    assert [path for path in paths if not ((ROOT / path).exists() or (ROOT / "src/sayso" / path).exists())] == []


def anchors_in(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", PROSE[page], re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@on_every_page
def test_every_relative_link_leads_somewhere(page):
    def is_broken(link):
        file, _, anchor = link.partition("#")
        target = Path(os.path.normpath(Path(page).parent / file if file else page))
        return not (ROOT / target).exists() or (anchor and anchor not in anchors_in(target.as_posix()))

    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", PROSE[page])
    assert list(filter(is_broken, links)) == []


def as_a_pattern(shown):
    """Whole lines that follow one another, however they are wrapped or indented. A closing … stands for any text."""
    lines = [line.strip() for line in shown.splitlines() if line.strip()]
    parts = (r"\s+".join(map(re.escape, it.removesuffix("…").split())) + ".*?" * it.endswith("…") for it in lines)
    return re.compile(r"^\s*" + r"\s*".join(parts) + "$" if lines else "", re.DOTALL | re.MULTILINE)


@on_blocks("text", pages=["README.md"], holding="^> ")
async def test_the_transcript_is_what_basic_mode_says(block, basic):
    user, screen = await basic.user("local", sample=False), io.StringIO()
    transcript = Transcript(user.connection, screen)
    for typed, shown in re.findall(r"^> (.*)\n((?:(?!> ).*\n)*)", block, re.MULTILINE):
        basic.now += timedelta(seconds=5)  # to read what came before
        transcript.idle()
        await transcript.take(typed)
        start, pattern, deadline = screen.tell(), as_a_pattern(shown), basic.now + timedelta(minutes=5)
        while True:
            await user.handled()
            for message in user.heard:
                transcript.show(message)
            if pattern.search(said := screen.getvalue()[start:]):
                break
            assert basic.now < deadline, f"To {typed!r}, it says:\n{said}"
            await basic.wait(2)  # for news that comes unasked
