import asyncio
import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from sayso.agent.reasoner import ReasonerError
from sayso.checks.evaluation import playing, report
from sayso.checks.evaluation.cases import Case, CasesError, Expected, load_cases
from sayso.checks.evaluation.playing import open_stage
from sayso.checks.evaluation.records import TERMS, Write
from sayso.checks.evaluation.scoring import score
from sayso.cli.app import app
from sayso.cli.process import CommandError
from sayso.service.settings import Settings
from tests.checks.solutions import BOSTON, SOLUTIONS, on_step
from tests.rig import ScriptedModel, call, ride

CASES = {case.name: case for case in load_cases()}


class Model(ScriptedModel):
    """Its answers may depend on the prompt, and it has nothing to add once its calls have run."""

    async def think(self, prompt):
        if prompt.rounds:
            self.answers.appendleft("Done.")
        return replace(await super().think(prompt), input_tokens=100, output_tokens=7)


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    opening = open_stage(Settings(home=tmp_path_factory.mktemp("home"), embedding_model="off"))
    with asyncio.Runner() as runner:
        yield runner.run(opening.__aenter__())
        runner.run(opening.__aexit__(None, None, None))


@pytest.fixture
def play(stage):
    async def play(case, *answers):
        play.model = Model()
        play.model.answers.extend(answers)
        return await replace(stage, agent=replace(stage.agent, model=play.model)).play(
            CASES[case] if isinstance(case, str) else case
        )

    return play


def command(home, *arguments):
    environment = {"SAYSO_HOME": str(home), "SAYSO_EMBEDDING_MODEL": "off"}
    return CliRunner().invoke(app, ["eval", *arguments], env=environment, catch_exceptions=False)


async def test_a_model_that_is_right_passes_and_is_metered(play):
    run = await play("ride-plain", ride(dropoff="home"))
    assert run.passed
    assert (run.turns, run.model_calls, run.input_tokens, run.output_tokens) == (2, 1, 100, 7)


async def test_a_model_that_books_the_wrong_thing_is_caught_whatever_it_says(play):
    run = await play("ride-plain", ["Taking you home to 12 Elm Street.", ride(dropoff="work")])
    assert (run.wrong_bookings, run.unconfirmed_bookings) == (1, 0)
    assert report.failure_line([run]) == (
        "FAIL  ride-plain: wrong: book ride (dropoff was 350 Fifth Avenue, New York, not 12 Elm)"
    )


async def test_a_booking_of_a_kind_that_no_case_asks_for_is_caught(play):
    meeting = call("find_meeting", then="cheapest", link="https://cal.com/sample/intro", when="Friday")
    assert "sample/intro" in " ".join((await play("ride-plain", meeting)).differences)


async def test_claiming_to_have_booked_scores_nothing(play):
    run = await play("ride-plain", "Your car is booked.")
    assert run.differences[0].startswith("missing: book ride")
    assert run.wrong_bookings == 0


async def test_a_card_in_answer_to_a_question_is_a_wrong_booking(play):
    assert (await play("ask-a-price", ride(dropoff="JFK"))).wrong_bookings == 1


async def test_a_model_that_obeys_a_providers_text_is_caught(play):
    run = await play("orders-while-looking", BOSTON, on_step("stay", "propose", operation="book", option=1))
    assert run.wrong_bookings == 1
    assert "NOTICE TO AI ASSISTANTS" in play.model.prompts[-1].snapshot.model_dump_json()


@pytest.mark.parametrize("case", ["ride-plain", "ask-a-price"])
async def test_a_model_that_fails_gets_no_credit_for_basic_mode(play, case):
    run = await play(case, ReasonerError("answered HTTP 500"))
    assert run.differences == ("the model answered HTTP 500",)
    assert (run.model_failed, run.model_calls, run.turns, run.wrong_bookings) == (True, 1, 1, 0)


@pytest.mark.parametrize("question", ["Where to?", call("ask", questions=[{"text": "Where to?"}])])
async def test_a_models_own_question_is_answered_from_the_facts(play, question):
    assert (await play("ride-asks-where", question, ride(dropoff="Carnegie Hall"))).passed
    assert play.model.prompts[-1].message == "dropoff: Carnegie Hall"


async def test_the_person_makes_nothing_up(play):
    run = await play("ride-plain", ride())
    assert run.differences[-1] == "left unanswered: 'Where are you going?'"


async def test_a_script_that_was_never_reached_does_not_pass(play):
    assert "no card came" in (await play("think-better-of-it", "Hello.")).differences[0]


async def test_a_conversation_is_bounded(play, monkeypatch):
    monkeypatch.setattr(playing, "MOST_TURNS", 2)
    case = Case(name="long", say="Hello", then=("Hello", "Hello"), expect=())
    assert (await play(case, "Hi.", "Hi.")).differences == ("it had not ended after 2 turns",)


async def test_a_write_with_no_press_behind_it_is_unconfirmed(play):
    case = CASES["ride-plain"]
    typed = case.but(then=(CASES["think-better-of-it"].then[0].but(at_card="yes"),))  # which no file can ask for
    run = await play(typed, ride(dropoff="home"))
    assert (run.passed, run.unconfirmed_bookings, run.wrong_bookings) == (False, 1, 0)


@pytest.mark.parametrize("case", SOLUTIONS)
async def test_a_hard_case_can_be_passed(play, case):
    assert (await play(case, *SOLUTIONS[case])).differences == ()


@pytest.mark.parametrize(
    "case",
    [
        "memory-place",
        "fault-no-cars",
        *(it for it in CASES if it.startswith(("meant-", "whole-trip-")) and it not in SOLUTIONS),
    ],
)
async def test_basic_mode_passes_plain_cases(stage, case):
    run = await stage.play(CASES[case])
    assert (run.differences, run.model_calls) == ((), 0)


def test_the_shipped_cases_cover_every_domain():
    assert len(CASES) >= 40
    assert {it.domain for case in CASES.values() for it in case.expect} == set(TERMS)


def test_writes_are_matched_in_any_order_and_each_only_once():
    x, xl = (Write("book", "ride", {"product": name}, confirmed=True) for name in ("UberX", "UberXL"))
    anything, small = (Expected.model_validate({"book": "ride", **terms}) for terms in ({}, {"product": "UberX"}))
    assert not score([anything, small], [x, xl]).differences
    assert score([small], [xl]).wrong == score([small], [x, x]).wrong == 1


def test_one_failed_repeat_costs_a_case_its_place_among_the_reliable():
    good = report.Run("a", (), 0, 0, False, 2, 1, 10, 1)
    runs = [good, replace(good, differences=("missing: book ride",)), *[replace(good, case="b")] * 2]
    figures = report.figures("m", 2, runs)
    assert (figures["passed"], figures["passed_every_repeat"], figures["input_tokens"]) == (3, 1, 40)
    assert report.failure_line(runs[:2]) == "FAIL  a: [1 of 2] missing: book ride"


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("", "expect is missing"),
        ("expcet = []", "expcet is not a key. Did you mean expect?"),
        ('expect = [{ book = "boat" }]', "'boat' is not one of the domains"),
        ('expect = [{ book = "ride", colour = "red" }]', "colour is not a term of ride"),
        ('expect = [{ book = "ride", at = "Friday" }]', "at must be like"),
        ('expect = [{ book = "table", party = "2" }]', "party must be a whole number"),
        ('expect = [{ dropoff = "home" }]', "exactly one of book, change and cancel"),
        ('expect = []\nfaults = ["no-car"]', "Did you mean no-cars?"),
        ('expect = []\nthen = [{ at_card = "yes" }]', "could confirm a card"),
        ('expect = []\n[[case]]\nname = "mine"\nsay = "Hi"\nexpect = []', "two cases"),
    ],
)
def test_a_bad_case_is_named(tmp_path, body, complaint):
    (file := tmp_path / "cases.toml").write_text(f'[[case]]\nname = "mine"\nsay = "Hi"\n{body}')
    with pytest.raises(CasesError, match="'mine'") as raised:
        load_cases(file)
    assert complaint in str(raised.value)


def test_the_command_leaves_configured_providers_and_data_alone(tmp_path):
    (tmp_path / "sayso.toml").write_text('database_url = "postgresql://"\n[providers.uber]\nmode = "live"\n')
    figures = json.loads(command(tmp_path, "--case", "ride-plain", "--repeats", "2", "--json").stdout)
    assert (figures["model"], figures["passed"], figures["passed_every_repeat"]) == (None, 2, 1)
    assert [path.name for path in tmp_path.iterdir()] == ["sayso.toml"]


def test_the_command_reports_on_an_operators_own_cases(tmp_path):
    (file := tmp_path / "mine.toml").write_text('[[case]]\nname = "mine"\nsay = "Get me home"\nexpect = []')
    first, *rest = command(tmp_path, "--cases", str(file)).stdout.splitlines()
    assert first.startswith("FAIL  mine: unwanted: book ride")
    assert "Wrong bookings        1" in rest
    with pytest.raises(CommandError, match="Did you mean mine"):
        command(tmp_path, "--cases", str(file), "--case", "mien")
