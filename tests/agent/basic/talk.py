"""What the tests of basic mode share."""

from datetime import UTC, datetime

from sayso.agent.basic import basic_reasoner
from sayso.agent.basic.turn import Topic
from sayso.agent.reasoner import Prompt
from sayso.core.messages import Kind
from sayso.domains.appointment import APPOINTMENT
from sayso.domains.flight import FLIGHT
from sayso.domains.ride import RIDE
from sayso.domains.service import SERVICE
from sayso.domains.stay import STAY
from sayso.domains.table import TABLE
from sayso.kit import Account, Adapter, ChoiceField, CountField, Domain, PlaceField, TextField, WindowField
from sayso.scaffold.agent_api.snapshot import Said, Snapshot, UserView
from tests.rig import rows

HOME, WORK, GYM, JFK = "12 Elm Street", "350 Fifth Avenue", "60 West 82nd Street", "(JFK)"
BUILT_IN = (APPOINTMENT, FLIGHT, RIDE, SERVICE, STAY, TABLE)


def _field(kind, name, **details):
    return kind(name=name, label=name.title(), question=f"{name}?", description="", **details)


GROOMING = Domain(
    name="grooming",
    description="Washing and clipping a dog.",
    nouns=("groomer",),
    examples=("Get my dog groomed on Saturday", "My puppy needs a bath", "Have the dog's fur and claws trimmed"),
    fields=(
        _field(PlaceField, "area"),
        _field(WindowField, "day"),
        _field(CountField, "weight", most=90, units=("kg", "kilos")),
        _field(ChoiceField, "coat", choices={"short": ("smooth",), "long": ("shaggy",)}),
        _field(TextField, "pet", cues=("called",)),
    ),
)


def assert_card(message, **expected):
    assert message.kind is Kind.PROPOSAL, message.text
    for name, text in expected.items():
        assert text in rows(message)[name].text, message.text


def heard(user):
    return "\n".join(message.text for message in user.heard)


async def say_all(user, *texts):
    """With a pause before each, since a yes that comes too soon after some cards does not count."""
    for text in texts:
        await user.rig.wait(4)
        await user.listen()
        reply = await user.say(text)
    return reply


def reasoner_for(*domains, embedding_model="off"):
    adapters = [Adapter(name=it.name, title=it.name, domain=it, account=Account, mutations={}) for it in domains]
    return basic_reasoner(adapters, embedding_model)


def snapshot_with(plans=()):
    now = datetime(2026, 6, 10, tzinfo=UTC)
    return Snapshot(now=now, weekday="Wednesday", zone="UTC", user=UserView(), plans=plans)


async def first_thought(reasoner, text, plans=()):
    return await reasoner.think(Prompt("", (), snapshot_with(plans), text))


async def going_on(reasoner, text, snapshot=None):
    """The thought about a request, after a yes if it asks whether to go on without some of the words."""
    snapshot = snapshot or snapshot_with()
    thought = await reasoner.think(Prompt("", (), snapshot, text))
    for asked in (it.arguments["questions"][0] for it in thought.calls if it.name == "ask"):
        if asked.get("topic") == Topic.UNREAD_WORDS:
            return await reasoner.think(Prompt("", (), snapshot.but(recent=(Said(by="sayso", **asked),)), "yes"))
    return thought


def choices_in(thought):
    """The buttons of a thought that only asks a question."""
    [made] = thought.calls
    assert made.name == "ask", made
    return made.arguments["questions"][0]["choices"]


async def first_call(reasoner, text):
    return (await first_thought(reasoner, text)).calls[0]
