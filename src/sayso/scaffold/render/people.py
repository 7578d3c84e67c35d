"""Questions about a person, and how a ticket's card shows one."""

from collections.abc import Iterable, Sequence

from sayso.core.message_parts import Input, Row
from sayso.core.request import Choice, Given, Question
from sayso.kit import Need, Person, PersonField
from sayso.resolve import names
from sayso.resolve.people import PASSPORT_EXAMPLE, name_of
from sayso.scaffold.render.text import listed

PARTS = {
    "title": "title",
    "given_name": "first name",
    "family_name": "last name",
    "gender": "gender",
    "born_on": "date of birth",
    "phone": "phone number",
    "email": "email address",
    "passport": "passport",
}
_HINTS = {
    "title": " (Mr, Ms, Mrs, Miss or Dr)",
    "gender": " as on their ID (female or male)",
    "passport": f' (like "{PASSPORT_EXAMPLE}")',
}
_INPUTS = (
    Input(name="title", label="Title", autofill="honorific-prefix", choices=("Mr", "Ms", "Mrs", "Miss", "Dr")),
    Input(name="given_name", label="First and middle names", autofill="given-name"),
    Input(name="family_name", label="Last name", autofill="family-name"),
    Input(name="gender", label="Gender, as on their ID", autofill="sex", choices=("Female", "Male")),
    Input(name="born_on", label="Date of birth", type="date", autofill="bday"),
    Input(name="phone", label="Phone number", type="tel", autofill="tel"),
    Input(name="email", label="Email address", type="email", autofill="email"),
    Input(name="passport", label="Passport", hint=f"Such as: {PASSPORT_EXAMPLE}"),
)
_NAME = ("given_name", "family_name")


def inputs_for(parts: Sequence[str]) -> tuple[Input, ...]:
    return tuple(it for it in _INPUTS if it.name in parts)


def on_a_ticket(field: PersonField, person: Person) -> Row:
    """Show the two parts of a name apart, since a ticket must match an ID."""
    text = f"family name: {person.family_name} · given names: {person.given_name}"
    return Row(label=f"{field.label}, on the ticket", text=text)


def for_parts(
    field: PersonField,
    lacking: Sequence[str],
    person: Person,
    nickname: str | None,
    need: Need | None,
    problems: Sequence[str],
) -> Question:
    """Ask for the parts of a person's details that are lacking, naming the person as best we can."""
    one_of_several = f"{field.label.lower()} {need.who}".strip() if need and (need.who or field.is_further) else ""
    who = name_of(person) or (f"your {nickname}" if nickname else one_of_several)
    parts = [PARTS[part] + _HINTS.get(part, "") for part in lacking]
    text = f"What's the {listed(parts)} for {who}?" if who else field.question
    if not who and not all(part.split()[-1] in field.question for part in parts):
        text += f" I need the {listed(parts)}."
    heading = " ".join((*problems, f"I need these details for {who}:" if who else field.question))
    return _question(field, *problems, text).but(parts=tuple(lacking), heading=heading)


def for_the_family_name(field: PersonField, person: Person, problems: Iterable[str]) -> Question:
    name = name_of(person)
    if ways := names.ways_to_split(name):
        choices = (_named(family, given, family) for given, family in ways)
        return _question(field, *problems, f"Which is the family name of {name}? Pick it, or type it.", choices=choices)
    only = _named(f"There is none: {name} is the whole name, so use it for both", name, name)
    return _question(field, *problems, f"What is {name}'s family name?", choices=[only]).but(parts=("family_name",))


def for_a_latin_spelling(field: PersonField, person: Person) -> Question:
    name = name_of(person)
    plain, given, family = (names.without_accents(it or "") for it in (name, person.given_name, person.family_name))
    text = f"A ticket takes only Latin letters. How is {name} spelt on their passport or ID?"
    return _question(field, text, choices=[_named(plain, given, family)] if names.is_latin(plain) else ()).but(
        parts=_NAME
    )


def to_correct(question: Question, person: Person, issue: str) -> Question:
    parts = tuple(part for part, value in person if value and part in PARTS)
    return question.but(parts=parts, heading=f"{issue} Fill in only what changes.")


def _named(label: str, given: str, family: str) -> Choice:
    parts = {"given_name": given, "family_name": family}
    return Choice(label=label, given=Given(parts={part: text for part, text in parts.items() if text}))


def _question(field: PersonField, *sentences: str, choices: Iterable[Choice] = ()) -> Question:
    return Question(field=field.name, type=field.type, text=" ".join(sentences), choices=tuple(choices))
