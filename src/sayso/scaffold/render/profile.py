"""Rules and memories as the user sees them. Every list is drawn from the log, exactly."""

from collections.abc import Sequence
from datetime import datetime

from sayso.core.conversation import Conversation
from sayso.core.message_parts import Card, Row
from sayso.core.messages import Action, Confirm, Decline, Kind, Message
from sayso.core.profile import Edit, Memory
from sayso.core.proposal import Proposal
from sayso.core.rules import Cap, Instruction, Rule
from sayso.core.spending import Usage
from sayso.core.standing_requests.kinds import SavedRequest, StandingRequest
from sayso.core.state import UserState
from sayso.kit.values import Part
from sayso.scaffold.render.caps import how_much_is_spent
from sayso.scaffold.render.standing import words
from sayso.scaffold.render.text import capitalised, listed, plain

PART_LABELS: dict[Part, str] = {
    "title": "Title",
    "given_name": "Given names",
    "family_name": "Family name",
    "gender": "Gender",
    "born_on": "Date of birth",
    "phone": "Phone",
    "email": "Email",
    "passport": "Passport",
}

_BY_CODE = "Enforced by code"
_BY_MODEL = "Kept in your words for the language model, and not enforced by code"
_THE_LOG_KEEPS = "The audit log still holds past bookings and messages, and a booking already made keeps its details."


def title(edit: Edit) -> str:
    verb = _verb(edit)
    if verb == "Save" and any(isinstance(item, Memory) for item in edit.add):
        return "Save these changes?"
    if len(edit.add) == 1 and isinstance(edit.add[0], StandingRequest):
        return f"{'Change' if any(it.id == edit.add[0].id for it in edit.remove) else 'Save'} this {edit.add[0].kind}?"
    kinds = [item.kind for item in edit.remove if isinstance(item, StandingRequest)]
    if verb == "Remove" and kinds:
        return f"Remove this {kinds[0]}?" if len(edit.remove) == 1 else "Remove these?"
    rules = {"Save": " this rule", "Remove": " these rules" if len(edit.remove) > 1 else " this rule"}
    return f"{verb}{rules.get(verb, ' this')}?"


def offer_to_remember(unsaved: list[Memory]) -> str:
    return f'Say "remember that" and I\'ll keep {listed([it.label.lower() for it in unsaved])} for next time.'


def card(proposal: Proposal, edit: Edit) -> Message:
    if edit.only_removes:
        rows = [Row(label="Keeps", text=_label_and_text(item)) for item in edit.add]
    else:
        rows = [row for item in edit.add for row in _rows(item)]
    trimmed = {item.id for item in edit.add} if edit.only_removes else set()
    rows += (Row(label=_removal(edit, item), text=_text(item)) for item in edit.remove if item.id not in trimmed)
    rows[:0] = (Row(label="Deletes", text=text) for memory in edit.deleted_parts for text in _each_part(memory))
    rows += (Row(label="Overlaps with", text=text) for text in edit.conflicts)
    footer = ["Nothing changes until you confirm."]
    if any(not isinstance(item, Memory) for item in edit.add):
        footer.append("Every booking will still need your confirmation.")
    if edit.forgets:
        footer.append("This also clears the session: its places, details and unbooked requests.")
    confirm = Confirm(step=proposal.step, proposal=proposal.id, operation=proposal.operation, digest=proposal.digest)
    return Message(
        kind=Kind.PROPOSAL,
        title=proposal.offer.title,
        rows=tuple(rows),
        footer="\n".join(footer),
        card=Card(provider=proposal.venue.provider, operation=proposal.operation, price=None, ceiling=None),
        actions=(
            Action(label=_verb(edit), command=confirm),
            Action(label="No", command=Decline(step=proposal.step, proposal=proposal.id)),
        ),
    )


def by_id(edit: Edit) -> dict[str, str]:
    removed = {item.id: f"Remove: {_label_and_text(item)}" for item in edit.remove}
    return removed | {item.id: _label_and_text(item) for item in edit.add}


def receipt(state: UserState, edit: Edit, dropped: int, scheduled: int) -> str:
    """Say what an edit has done, without repeating what was forgotten."""
    saved = () if edit.only_removes else edit.add
    lines = [_saved(state, item) for item in saved]
    naming = [item for item in edit.remove if _names_what_is_forgotten(edit, item)]
    for item in edit.remove:
        if isinstance(item, StandingRequest) and item not in naming:
            lines += [] if edit.new_version_of(item.id) else [f"Removed {words.named(item)}."]
        elif not (isinstance(item, Memory) or item in naming):
            lines.append(f"Removed: {item.text}.")
    if edit.forgets:
        rules = f", and {'the rule' if len(naming) == 1 else f'{len(naming)} rules'} that named it" if naming else ""
        unbooked = f", with {dropped} unbooked request{'s' if dropped > 1 else ''}" if dropped else ""
        unbooked += f" ({scheduled} that I was to ask you about later)" if scheduled else ""
        lines.append(f"Forgotten: {', '.join(forgotten_by(edit))}{rules}.")
        lines.append(f"I won't use it again, and I've cleared this session{unbooked}. {_THE_LOG_KEEPS}")
    return "\n".join(lines)


def forgotten_by(edit: Edit) -> list[str]:
    """Name what an edit forgets, without giving its values."""
    parts = (f"{it.label} ({listed([PART_LABELS[part].lower() for part in it.parts])})" for it in edit.deleted_parts)
    return [*(memory.label for memory in edit.forgotten), *parts]


def rules_message(chat: Conversation, limit: Cap | None, usage: Sequence[Usage], now: datetime) -> Message:
    def line(rule: Rule, remark: str) -> str:
        spent = (how_much_is_spent(it) for it in usage if it.cap.id == rule.id)
        return ". ".join((f"{rule.text} ({remark})", *spent))

    rules = chat.profile.plain_rules(now)
    rows = [Row(label=str(number), text=line(rule, _kind(rule).lower())) for number, rule in enumerate(rules, 1)]
    if limit:
        rows.append(Row(label="Limit", text=line(limit, "set by whoever runs Sayso, and no confirmation passes it")))
    return Message(kind=Kind.TEXT, title="Your rules", rows=tuple(rows)) if rows else plain("You have no rules.")


def memory_message(chat: Conversation) -> Message:
    session = chat.session
    rows = [Row(label=memory.label, text=str(memory.value)) for memory in chat.profile.memories.values()]
    passing = {"Your details": session.person, "You are at": session.location}
    passing |= {name.capitalize(): place for name, place in session.places.items()}
    kept = {(row.label, row.text) for row in rows}
    rows += (
        Row(label=label, text=f"{value} (this session only)")
        for label, value in passing.items()
        if value and (label, str(value)) not in kept
    )
    nothing = "" if chat.profile.memories else "I've saved nothing about you, and won't unless you ask."
    return plain(nothing).but(title="What I know about you" if rows else "", rows=tuple(rows), footer=_THE_LOG_KEEPS)


def _saved(state: UserState, item: Rule | Memory) -> str:
    if isinstance(item, StandingRequest):
        promise = " Each booking will still need your yes." if isinstance(item, SavedRequest) else ""
        return f"Saved {words.named(item)}. {words.how_it_stands(state, item)}.{promise} /standing lists them all."
    return f"{'Remembered' if isinstance(item, Memory) else 'Saved'}: {_label_and_text(item)}."


def _verb(edit: Edit) -> str:
    if edit.only_removes:
        return "Forget" if edit.forgets else "Remove"
    return "Remember" if all(isinstance(item, Memory) for item in edit.add) else "Save"


def _rows(item: Rule | Memory) -> list[Row]:
    if isinstance(item, Memory):
        return [Row(label=item.label, text=str(item.value))]
    going_over = ": going over takes a confirmation of its own" if isinstance(item, Cap) else ""
    return [Row(label="Rule", text=item.text), Row(label="Kind", text=_kind(item) + going_over)]


def _kind(rule: Rule) -> str:
    return _BY_MODEL if isinstance(rule, Instruction) else _BY_CODE


def _removal(edit: Edit, item: Rule | Memory) -> str:
    """Return the label for something that an edit removes."""
    if _names_what_is_forgotten(edit, item):
        return "Rule that names it"
    if isinstance(item, StandingRequest) and edit.only_removes:
        return "Removes"
    if isinstance(item, Memory) and item in edit.forgotten:
        return item.label if edit.only_removes else "Forgets"
    return "Rule" if edit.only_removes else "Replaces"


def _names_what_is_forgotten(edit: Edit, item: Rule | Memory) -> bool:
    if isinstance(item, SavedRequest):
        return edit.forgets
    return not isinstance(item, Memory) and any(memory.is_named_in(item) for memory in edit.forgotten)


def _each_part(memory: Memory) -> list[str]:
    return [f"{PART_LABELS[part]}, {memory.only([part]).value}" for part in memory.parts]


def _text(item: Rule | Memory) -> str:
    if isinstance(item, StandingRequest):
        return capitalised(words.named(item))
    return str(item.value) if isinstance(item, Memory) else item.text


def _label_and_text(item: Rule | Memory) -> str:
    return f"{item.label}, {item.value}" if isinstance(item, Memory) else item.text
