"""Questions about a person."""

from collections.abc import Sequence

from sayso.core.request import Question
from sayso.kit import Need, Person, PersonField
from sayso.resolve.people import PASSPORT_EXAMPLE
from sayso.scaffold.render.text import listed

_PARTS = {
    "title": "title (Mr, Ms, Mrs, Miss or Dr)",
    "given_name": "first name",
    "family_name": "last name",
    "gender": "gender as on their ID (female or male)",
    "born_on": "date of birth",
    "phone": "phone number",
    "email": "email address",
    "passport": f'passport (like "{PASSPORT_EXAMPLE}")',
}


def for_parts(
    field: PersonField, lacking: Sequence[str], person: Person, nickname: str | None, need: Need | None
) -> Question:
    """Ask for the parts of a person's details that are lacking, naming the person as best we can."""
    one_of_several = f"{field.label.lower()} {need.who}".strip() if need and (need.who or field.is_further) else ""
    who = str(person.only(("given_name", "family_name"))) or (f"your {nickname}" if nickname else one_of_several)
    parts = [_PARTS[part] for part in lacking]
    text = f"What's the {listed(parts)} for {who}?" if who else field.question
    if not who and not all(part.split()[-1] in field.question for part in parts):
        text += f" I need the {listed(parts)}."
    return Question(field=field.name, type=field.type, text=text)
