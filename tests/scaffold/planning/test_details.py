"""An offer's own questions, priced extras and lists, with a made-up domain that has all three."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest

from sayso import kit
from sayso.checks import check_adapter
from sayso.domains import ride
from sayso.providers.uber import UBER
from tests.rig import Rig, call, rows

DAY = kit.WindowField(name="day", label="Day", question="Which day?", span="date")
PORT = kit.PlaceField(name="port", label="Port", question="Which port?", airport=True)
ON = kit.WindowField(name="on", label="Day", question="Which day?", span="date", zone_of="port")
CALLS = kit.ListField.of(kit.RecordField(name="calls", label="Call", question="", parts=(PORT, ON)), most=3)
AGES = kit.ListField.of(kit.CountField(name="ages", label="Age", question="How old?", least=0, most=17), most=3)
BERTH = kit.TextField(
    name="berth", label="Berth", question="Which?", required=False, searched=False, priced=True, detail=True
)
PET = kit.TextField(name="pet", label="Pet", question="Which pet?", required=False, detail=True)
SAILOR = kit.PersonField(name="sailor", label="Sailor", question="Who?", parts=("given_name",), searched=False)
CLUB = kit.TextField(
    name="club", label="Club", question="Which?", required=False, searched=False, remember=True, belongs_to="sailor"
)
FERRY = kit.Domain(
    name="ferry",
    description="A ferry.",
    fields=(DAY, CALLS, AGES, BERTH, PET, SAILOR, CLUB),
    examples=("A ferry on Saturday",),
    nouns=("ferry",),
    option="crossing",
    sample={"day": "Saturday"},
)
WHY = kit.Question(name="why", text="Why are you travelling?")


def dollars(amount):
    return kit.Money.of(amount, "USD")


class Line:
    """The provider's side."""

    def __init__(self):
        self.questions, self.free, self.berth_price, self.bookings = (), ["7A", "7B"], 20, []

    def answer(self, request):
        if request.method == "POST":
            self.bookings.append(request.json)
        return kit.Response.of([it for it in self.bookings if it["key"] == request.query.get("key")])

    async def search(self, call):
        price, expiry = kit.Price.exactly(dollars(100)), call.now + timedelta(hours=1)
        offer = kit.Offer(key="day", title="Day crossing", price=price, questions=self.questions, expires_at=expiry)
        return kit.Offers(items=(offer, offer.but(key="night", title="Night crossing")))

    async def quote(self, call, offer):
        offer = next(it for it in (await self.search(call)).items if it.key == offer.key)
        if not call.values.get(BERTH):
            return offer
        if not self.free:
            return offer.but(unmet={BERTH.name: "No berth is free."})
        berth = kit.Extra(label="Berth on deck 7", text=self.free[0], price=dollars(self.berth_price))
        return offer.but(extras=(berth,), price=kit.Price.exactly(dollars(100 + self.berth_price)))

    async def send(self, call, offer, attempt):
        self.values = call.values
        body = {"key": attempt.key, "berths": [it.text for it in offer.extras], "paid": str(offer.price)}
        if not (await call.http.write(kit.Request("POST", call.account.url, json=body))).ok:
            raise kit.ProviderError(kit.Failure.OUTAGE)
        return kit.Booking(reference=attempt.key, status="ok", stage=kit.Stage.BOOKED, summary="Booked.")

    async def look_up(self, call, offer, attempt):
        return kit.Lookup(conclusive=False)

    def adapter(self):
        functions = {it: getattr(self, it) for it in ("search", "quote", "send", "look_up")}
        return kit.Adapter(
            name="line",
            title="Blue Line",
            domain=FERRY,
            account=Account,
            sandbox=lambda url: Account(mode=kit.Mode.SANDBOX, url=url),
            stand_in=self.answer,
            mutations={"book": kit.Mutation(**functions, action_class=kit.ActionClass.IRREVERSIBLE)},
            takes=(BERTH,),
        )


class Account(kit.Account):
    url: str


@pytest.fixture
def line():
    return Line()


@pytest.fixture
async def ana(tmp_path, line):
    async with Rig(tmp_path, adapters=[line.adapter()]) as rig:
        yield await rig.user()


async def pick(ana, words="A ferry on Saturday", **fields):
    await ana.say(words, call("find_ferry", day="Saturday", **fields))
    return await ana.say("1")


def answer(ana, name, value):
    return call("answer", step=ana.step.id, field=name, value=value)


async def test_an_offers_questions_are_asked_one_at_a_time_and_shown_on_its_card(ana, line):
    line.questions = (WHY, kit.Question(name="car", text="Bringing a car?", kind="yes_no"))
    assert [it.text for it in (await pick(ana)).fields] == ['They ask: "Why are you travelling?"']
    asked = await ana.say("@ana's wedding", answer(ana, "answer.why", "@ana's wedding"))
    assert [it.label for it in asked.choices] == ["Yes", "No"]
    card = await ana.say("no")
    assert "Why are you travelling? @ana's wedding\n" in card.text
    assert "Bringing a car? No\n" in card.text
    await ana.say("yes")
    assert [line.values[it.field] for it in line.questions] == ["@ana's wedding", False]


async def test_an_answer_that_a_model_made_up_is_marked(ana, line):
    line.questions = (WHY,)
    await pick(ana)
    card = await ana.say("Whatever you think", answer(ana, "answer.why", "Business"))
    assert rows(card)["answer.why"].source == "assumed"


@pytest.mark.parametrize(
    ("kind", "unfit", "words", "value"),
    [
        ("number", "lots", "2.5", Decimal("2.5")),
        ("phone", "soon", "212 555 0100", "+12125550100"),
        ("email", "ana at home", "ana@example.com", "ana@example.com"),
        ("country", "British", "the United Kingdom", "GB"),
        ("country", "XX", "CA", "CA"),
        ("country", "no", "norway", "NO"),
        ("country", "N/A", "us", "US"),
        ("yes_no", "maybe", "yes", True),
        ("one_of", "Fish", "tea, hot", "Tea, hot"),
        ("any_of", "1, 9", "3 and 1", ("Tea, hot", "Cake")),
        ("any_of", "Fish", "Tea, hot; cake", ("Tea, hot", "Cake")),
    ],
)
async def test_an_answer_must_be_of_its_questions_kind(tmp_path, line, kind, unfit, words, value):
    options = ("Tea, hot", "Tea", "Cake") if kind.endswith("_of") else ()
    line.questions = (question := kit.Question(name="q", text="Well?", kind=kind, options=options),)
    async with Rig(tmp_path, scripted=False, adapters=[line.adapter()]) as rig:
        await pick_in_basic_mode(ana := await rig.user())
        assert f'"{unfit}" isn\'t' in (await ana.say(unfit)).text
        assert (await ana.say(words)).kind == "proposal"
        await ana.say("yes")
    assert line.values[question.field] == value


async def pick_in_basic_mode(ana):
    await ana.say("A ferry on Saturday")
    await ana.say("1")


async def test_basic_mode_takes_any_words_as_the_answer_but_a_plain_stop(tmp_path, line):
    line.questions = (WHY,)
    async with Rig(tmp_path, scripted=False, adapters=[line.adapter()]) as rig:
        await pick_in_basic_mode(ana := await rig.user())
        await ana.say("forget it")
        assert ana.step.ending
        await pick_in_basic_mode(ana)
        card = await ana.say("To cancel my lease on Friday")
    assert rows(card)["answer.why"].text == "To cancel my lease on Friday"


async def test_a_question_that_is_added_after_the_card_is_asked_before_anything_is_booked(ana, line):
    await pick(ana)
    line.questions = (WHY,)
    assert (await ana.say("yes")).fields[0].name == "answer.why"
    assert line.bookings == []
    assert (await ana.say("Work", answer(ana, "answer.why", "Work"))).kind == "proposal"


async def test_an_extra_is_a_line_of_the_price(ana, line):
    options = await ana.say("A ferry on Saturday with a berth", call("find_ferry", day="Saturday", berth="berth"))
    assert options.warnings == ("These prices are without the berth. The card will show any extra cost.",)
    card = await ana.say("1")
    lines = [row.line for row in card.rows if row.amount]
    assert lines == ["Price: $120.00", "Crossing alone: $100.00", "Berth on deck 7: $20.00 (7A)"]
    await ana.say("yes")
    assert [(it["berths"], it["paid"]) for it in line.bookings] == [(["7A"], "$120.00")]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"free": ["7B"]}, "Berth on deck 7: it was 7A, for $20.00, and is now 7B, for $20.00."),
        ({"berth_price": 15}, "is now 7A, for $15.00."),
        ({"free": []}, "Berth, left out: berth (No berth is free)"),
    ],
)
async def test_an_extra_that_has_changed_is_a_new_card(ana, line, change, said):
    await pick(ana, "A ferry on Saturday with a berth", berth="berth")
    vars(line).update(change)
    card = await ana.say("yes")
    assert (card.kind, line.bookings) == ("proposal", [])
    assert said in card.text


async def test_an_extra_goes_with_its_wish(ana, line):
    await pick(ana, berth="berth")
    line.free = ["7B"]
    await ana.say("yes")
    card = await ana.say("No berth then", call("find_ferry", step=ana.step.id, clear=["berth"]))
    assert card.card.price == dollars(100)


async def test_what_a_provider_cannot_take_is_said_before_the_yes(ana):
    options = await ana.say("A ferry on Saturday with my cat", call("find_ferry", day="Saturday", pet="cat"))
    assert options.warnings == ("I can't pass the pet on to Blue Line, so these options go without.",)
    row = rows(await ana.say("1"))["pet"]
    assert (row.line, row.section) == ("Pet, left out: cat (I can't pass this on to Blue Line)", "caution")


@pytest.mark.parametrize("ages", [[6, 0], "6 and 0", "6, 0", "[6, 0]"])
async def test_a_list_reaches_the_adapter_in_order(ana, line, ages):
    card = await pick(ana, "A ferry on Saturday with kids of 6 and 0", ages=ages)
    assert [rows(card)[it].line for it in ("ages", "ages_2")] == ["Age: 6", "Age 2: 0"]
    await ana.say("yes")
    assert (line.values[AGES], line.values[CALLS]) == ((6, 0), ())


async def test_a_new_list_replaces_the_whole_of_the_old(ana):
    await pick(ana, ages=[6, 4])
    await ana.say("Only the one", call("find_ferry", step=ana.step.id, ages=[4]))
    assert [it for it in ana.step.request.values if "ages" in it] == ["ages"]
    await ana.say("None", call("find_ferry", step=ana.step.id, clear=["ages"]))
    assert [it for it in ana.step.request.values if "ages" in it] == []


async def test_a_list_past_its_limit_goes_back_to_the_model(ana):
    await ana.say("Four kids", call("find_ferry", day="Saturday", ages=[1, 2, 3, 4]), "That is too many.")
    assert "at most 3" in ana.rig.model.prompts[-1].rounds[-1].results[0]["error"]


async def test_a_missing_part_of_an_entry_is_asked_for(ana, line):
    calls = [{"port": "BOS", "on": "Sunday"}, {"port": "MIA"}]
    asked = await ana.say("By way of BOS on Sunday and MIA", call("find_ferry", day="Saturday", calls=calls))
    assert [it.text for it in asked.fields] == ["Call 2: Which day?"]
    for words in ("Tuesday", "1", "yes"):
        await ana.say(words)
    assert [(it[PORT].airport, it[ON].day.day) for it in line.values[CALLS]] == [("BOS", 14), ("MIA", 16)]


async def test_a_saved_value_of_the_users_own_is_not_used_for_someone_else(ana):
    await ana.say("Remember my club is 123", call("remember", what="field", name="ferry.club", value="123"))
    await ana.say("yes")
    assert rows(await pick(ana))["club"].line == "Club: 123 (saved)"
    card = await ana.say("It's for Bo", call("find_ferry", step=ana.step.id, sailor={"who": "son", "given_name": "Bo"}))
    assert (card.kind, "club" in rows(card)) == ("proposal", False)


def test_the_checks_answer_an_offers_questions(line):
    kinds = ("text", "number", "phone", "email", "yes_no")
    line.questions = tuple(kit.Question(name=it, text="Well?", kind=it) for it in kinds)
    check_adapter(line.adapter())
    assert line.values[line.questions[1].field] == 1


async def test_a_plug_ins_own_field_keeps_a_name_that_its_domain_has_since_gained(tmp_path):
    own = kit.CountField(name=ride.NOTE.name, label="Tone", question="Which?", most=9, required=False)
    async with Rig(tmp_path, adapters=[replace(UBER, extra_fields=(own,), takes=())]) as rig:
        card = await (await rig.user()).say("Home, note 3", call("find_ride", dropoff="home", note=3))
    assert rows(card)["note"].line == "Tone: 3"


async def test_a_choice_may_be_named_by_words_that_only_it_holds(ana, line):
    line.questions = (kit.Question(name="q", text="Where?", kind="one_of", options=("On deck, aft", "Below deck")),)
    await pick(ana)
    assert (await ana.say("Erm", answer(ana, "answer.q", "deck"))).kind == "question"
    assert rows(await ana.say("Outside", answer(ana, "answer.q", "on deck")))["answer.q"].text == "On deck, aft"
