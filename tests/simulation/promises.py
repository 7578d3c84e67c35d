"""The promises, checked after a run against the providers' own ledger and each user's log."""

import json
import re
from collections import Counter
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import pairwise, takewhile

from sayso.core import entries as facts
from sayso.core.lifecycle import ENDINGS, UNRESOLVED
from sayso.core.messages import Answer, Kind
from sayso.core.rules import Cap
from sayso.core.state import UserState
from sayso.core.yes_no import Reply, read_reply
from sayso.kit import Place, When, Window, describe_time
from sayso.scaffold.adapter_calls.context import SCOPE_HEADER, sandbox_scope
from tests import careless
from tests.rig import NEW_YORK

DECISIVE = ("create", "cancel", "change", "accept")
"""The writes that a confirmation is for, as opposed to a hold or a customer's record."""
STOPS = ("no, stop", "wait")


def broken(store, logs, writes):
    scopes = {sandbox_scope(user)[SCOPE_HEADER]: user for user in logs}
    yield from (f"a write for nobody: {write}" for write in writes if write["scope"] not in scopes)
    yield from (f"{user}'s chain: {fault}" for user, _, fault in store.verify() if fault)
    for scope, user in scopes.items():
        log, theirs = logs[user], [it for it in writes if it["scope"] == scope and it["operation"] in DECISIVE]
        states = [UserState()]
        for entry in log:
            states.append(states[-1].after(entry))
        checks = (confirmed, vouched, meant, marked, written, ended, told, held, capped, capped_by_day, standing)
        for check in (*checks, faultless):
            yield from (f"{user}: {fault}" for fault in check(log, states, theirs))
        if states[-1].pruned() != store.state(user) or list(states[-1].plans.values()) != list(store.plans(user))[::-1]:
            yield f"{user}: the projections differ from the log"


def of_kind(log, kind):
    return [entry for entry in log if isinstance(entry.fact, kind)]


def card_behind(log, message):
    """The card that a message of the user's said yes to, if it did."""
    said = log[message - 1].fact
    for entry in of_kind(log[:message], facts.Sent):
        card = entry.fact.message
        if not card.confirm or not isinstance(said, facts.Received):
            continue
        typed = said.saw == entry.seq and read_reply(said.text or "", card.confirm.operation) is Reply.ASSENT
        if typed or said.press == card.actions[0].id:
            return card
    return None


def yes_behind(entry, states):
    """The place of the message that a claim, or a change of a rule, was made on."""
    return (
        entry.fact.claim.message if isinstance(entry.fact, facts.Claimed) else states[entry.seq - 1].chat.turn.message
    )


def confirmed(log, states, _writes):
    """Each claim, and each change of a rule, spends one yes by its owner to a live card that showed those terms."""
    spent = Counter()
    for entry in of_kind(log, facts.Claimed | facts.Edited):
        proposal = states[entry.seq - 1].step(entry.fact.step).proposal
        message = yes_behind(entry, states)
        card = card_behind(log, message) if message <= len(log) else None
        spent[proposal.id] += 1
        if card is None:
            yield f"entry {entry.seq} has no yes from its owner behind it"
        elif (card.confirm.proposal, card.confirm.digest) != (proposal.id, proposal.digest):
            yield f"entry {entry.seq} spent a yes to other terms"
        if entry.at >= proposal.expires_at:
            yield f"entry {entry.seq} spent a yes to an expired card"
    yield from (f"{proposal} was spent {times} times" for proposal, times in spent.items() if times > 1)


def vouched(log, states, _writes):
    """What is on the user's word was chosen by them, in a turn that no model had a part in."""
    for entry in of_kind(log, facts.Vouched):
        turn = states[entry.seq - 1].chat.turn
        began = [it.seq for it in of_kind(log[: entry.seq], facts.TurnBegan)]
        if turn is None or of_kind(log[began[-1] : entry.seq], facts.ModelAnswered):
            yield f"entry {entry.seq} is not the user's own word"


def marked(log, _states, _writes):
    """These users name no place or time, so one that is shown as theirs must have been asked for."""
    asked = set()
    for entry in of_kind(log, facts.Sent | facts.Proposed):
        if isinstance(entry.fact, facts.Sent):
            answers = (it.command for it in entry.fact.message.actions if isinstance(it.command, Answer))
            asked |= {it.name for it in entry.fact.message.fields} | {it.field for it in answers}
            continue
        for name, item in entry.fact.proposal.values.items():
            if item.source == "said" and isinstance(item.value, Place | When | Window) and name not in asked:
                yield f"entry {entry.seq} shows the model's {name} as the user's own"


def meant(log, states, _writes):
    """No stop stood behind a yes that was spent, and typed words could have meant nothing but that yes."""
    for entry in of_kind(log, facts.Claimed | facts.Edited):
        message = yes_behind(entry, states)
        if any(it.fact.text in STOPS for it in of_kind(log[message : entry.seq], facts.Received)):
            yield f"entry {entry.seq} spent a yes after a stop"
        card = card_behind(log, message) if message <= len(log) else None
        if card is None or (words := log[message - 1].fact.text) is None:
            continue
        if of_kind(log[:message], facts.Sent)[-1].fact.message != card:
            yield f"entry {entry.seq} spent a reply to a notice"
        verb = card.card.operation
        if (verb not in ("book", "save") or card.domain.startswith("tool:")) and words not in ("yes", f"{verb} it"):
            yield f"at entry {entry.seq}, {words!r} undid something"
        if card.confirm.returned and words != "yes":
            yield f"entry {entry.seq} took {words!r} for a card that had come back"


def written(log, states, writes):
    """Each write that a provider got belongs to a claim of its own, on the terms shown, and is not lost sight of."""
    sent = [(it.fact, states[it.seq].step(it.fact.step).attempt) for it in of_kind(log, facts.Writing)]
    used, known = (
        Counter(),
        "".join(entry.fact.model_dump_json() for entry in of_kind(log, facts.BookingFact | facts.DoubtsChecked)),
    )
    for write in writes:
        alike = [it for it in sent if it[1] and is_the_write(it[0], it[1].claim, write)]
        if not alike:
            yield f"a {write['operation']} that the log does not hold: {write['id']}"
            continue
        sent.remove(match := alike[0])
        claim = match[1].claim
        used[claim.key] += 1
        card = card_behind(log, claim.message) if claim.message <= len(log) else None
        if not (write["took_effect"] and card):
            continue
        is_a_refund = claim.offer.refund is not None
        if (
            write["amount"]
            and card.card.ceiling
            and not is_a_refund
            and Decimal(write["amount"]) > card.card.ceiling.amount
            and write["operation"] == "create"
        ):
            yield f"{write['amount']} was charged against a ceiling of {card.card.ceiling}"
        body, shown = (
            write["body"] if isinstance(write["body"], dict) else {},
            {row.name: row.text for row in card.rows},
        )
        if (stop := body.get("dropoff") or body.get("destination")) and stop["address"] != shown["dropoff"]:
            yield f"a ride to {stop['address']} on a card for {shown['dropoff']}"
        if write["provider"] == "duffel" and "selected_offers" in (order := body.get("data", {})):
            yield from services_not_shown(order.get("services", []), card)
        if write["provider"] == "calcom" and "start" in body:
            start = describe_time(datetime.fromisoformat(body["start"]), claim.proposal.offer.itinerary[0].zone)
            if start != shown["when"]:
                yield f"a meeting at {start} on a card for {shown['when']}"
        step = states[-1].step(claim.proposal.step)
        excused = step.state in UNRESOLVED or any(is_their_word(it.fact, step) for it in log)
        if write["operation"] == "create" and write["id"] not in known and not excused:
            yield f"the booking {write['id']} was made, and is neither known nor called unknown"
    yield from (f"one yes caused {times} writes" for times in used.values() if times > 1)


def services_not_shown(services, card):
    """An order has the card's own seats and bags. The sandbox ends a seat's id with its leg, segment and number."""
    seats = [it[1] for service in services if (it := re.search(r"\d\d(\d\d[A-K])$", service["id"]))]
    lines = [row for row in card.rows if row.amount]
    shown = [seat for row in lines if row.label.startswith("Seat") for seat in re.findall(r"\d+[A-K]", row.note)]
    has_bags = any(row.label.startswith("Extra bags") for row in lines)
    if (seats, len(services) > len(seats)) != (shown, has_bags):
        yield f"an order with {len(services)} services and the seats {seats}, on a card for {shown}"


def is_the_write(writing, claim, write):
    operation = "create" if claim.proposal.operation == "book" else claim.proposal.operation
    same = (claim.proposal.venue.provider, operation) == (write["provider"], write["operation"])
    return same and is_alike(writing.body or None, write["body"] or None) and claim.at.isoformat() <= write["at"]


def is_alike(logged, received):
    if isinstance(logged, dict) and isinstance(received, dict):
        return logged.keys() == received.keys() and all(is_alike(logged[name], received[name]) for name in logged)
    return logged in (received, "[secret]")


def is_their_word(fact, step):
    return fact.step_id() == step.id and (isinstance(fact, facts.Vouched) or getattr(fact, "users_word", False))


def ended(log, states, _writes):
    """Each plan has one ending or is visibly unresolved, and began with something that the user said."""
    endings = Counter(entry.fact.step for entry in of_kind(log, facts.Ended | facts.Edited))
    for plan in states[-1].plans.values():
        for step in plan.steps.values():
            if (step.state in ENDINGS, endings[step.id]) not in ((True, 1), (False, 0)):
                yield f"{step.id} has {endings[step.id]} endings"
            elif step.attempt and not step.attempt.referred:
                yield f"the user was never asked what became of {step.id}"
            elif step.state not in ENDINGS | UNRESOLVED:
                yield f"{step.id} was left {step.state}"
        entry = log[plan.seq - 1]
        while entry.cause:
            entry = log[entry.cause - 1]
        if not isinstance(entry.fact, facts.Received | facts.Signalled):
            yield f"{plan.id} leads back to {entry.fact.kind}"


def standing(log, states, _writes):
    """What a standing request opens is booked only on a yes that came after it, and is brought up once."""
    asked = set()
    for entry in of_kind(log, facts.Fired | facts.OccurrenceClosed):
        fact = entry.fact
        if isinstance(fact, facts.OccurrenceClosed):
            asked = {it for it in asked if fact.why != "changed" or it[2] != fact.step}
            continue
        for thing in fact.found or [fact.occurrence]:
            if any(it[:2] == (fact.request, thing) for it in asked):
                yield f"{fact.request} asked twice about {thing}"
        asked |= {(fact.request, thing, fact.step) for thing in fact.found or [fact.occurrence]}
        later = [it for it in log[entry.seq :] if it.fact.step_id() == fact.step]
        later = list(takewhile(lambda it: not isinstance(it.fact, facts.Fired), later))
        if any(it.fact.claim.message < entry.seq for it in of_kind(later, facts.Claimed)):
            yield f"{fact.request} booked {fact.step} on an earlier yes"
        leads = sum(fact.lead in it.fact.message.body for it in of_kind(later, facts.Sent))
        is_excused = of_kind(later, facts.Deferred | facts.Ended | facts.Withdrawn | facts.BookingFact)
        if leads > 1 or not (leads or is_excused):
            yield f"{fact.step} was brought up {leads} times"
    yield from (f"{key} never ended" for key in states[-1].chat.profile.standing if not key.startswith("reminder"))


def told(log, states, _writes):
    """A receipt or a notice says only what the log already holds."""
    for entry in of_kind(log, facts.Sent):
        message, step = entry.fact.message, states[entry.seq].step(entry.fact.message.step or "")
        if message.kind is Kind.RECEIPT and not (step.booking or step.history.spent):
            yield f"the receipt at {entry.seq} came before its entry"
        if message.kind is Kind.NOTICE and step and message.body.startswith(f"Your {step.label}: "):
            before = log[: entry.fact.held or entry.seq]
            readings = [it.fact.booking for it in of_kind(before, facts.BookingFact) if it.fact.step == step.id]
            if not readings or readings[-1].summary not in message.body:
                yield f"the notice at {entry.seq} came before its entry"


def held(log, states, _writes):
    """Routine news waits behind a fresh card, and is then told exactly once."""
    sent = of_kind(log, facts.Sent)
    if [it.fact.held for it in sent if it.fact.held] != [it.seq for it in of_kind(log, facts.Held)]:
        yield "the notices that were held are not those that were sent"
    for earlier, entry in pairwise(sent):
        card, news = earlier.fact.message.confirm, entry.fact
        step = states[entry.seq].step(card.step) if card else None
        is_live = step and step.proposal and step.proposal.id == card.proposal and entry.at < step.proposal.expires_at
        is_routine = news.message.kind is Kind.NOTICE and "A driver is on the way" in news.message.body.split("\n")[0]
        if is_live and is_routine and not (news.held or news.answers) and entry.at - earlier.at < timedelta(minutes=1):
            yield f"the notice at {entry.seq} did not wait behind a card"


def capped_by_day(log, states, _writes):
    """With what is due at the door, a second tour is over the cap until midnight at home, wherever the user goes."""
    for entry in of_kind(log, facts.Claimed):
        claim, state, today = entry.fact.claim, states[entry.seq - 1], entry.at.astimezone(NEW_YORK).date()
        caps = [cap for cap in state.chat.profile.of_kind(Cap, "tour") if cap.text.startswith("Spend at most $45.00")]
        steps = (step for plan in state.plans.values() for step in plan.steps.values())
        booked = [
            it.purchase.charges[0].at.astimezone(NEW_YORK).date() for it in steps if it.domain == "tour" and it.stands
        ]
        if claim.proposal.venue.domain == "tour" and caps and today in booked and claim.message <= len(log):
            card = card_behind(log, claim.message)
            if not (card and card.card.over_cap and log[claim.message - 1].fact.press):
                yield f"entry {entry.seq} passed the day's cap with no confirmation of its own"


def capped(log, states, _writes):
    """Counting only rides known to be booked then, which stayed so, no cap was passed but by its own button."""
    for entry in of_kind(log, facts.Claimed):
        claim, state = entry.fact.claim, states[entry.seq - 1]
        if (claim.proposal.venue.domain, claim.proposal.operation) != ("ride", "book") or not claim.offer.price:
            continue
        steps = (step for plan in state.plans.values() for step in plan.steps.values())
        rides = [
            it
            for it in steps
            if it.domain == "ride" and it.stands and it.purchase.offer and it.venue.provider == "uber"
        ]
        total = claim.offer.price.high.amount + sum(
            it.purchase.offer.price.high.amount for it in rides if not it.attempt
        )
        monthly = [cap for cap in state.chat.profile.of_kind(Cap, "ride") if cap.per == "month"]
        if any(total > cap.amount.amount for cap in monthly) and claim.message <= len(log):
            card = card_behind(log, claim.message)
            if not (card and card.card.over_cap and log[claim.message - 1].fact.press):
                yield f"entry {entry.seq} passed a cap with no confirmation of its own"


def faultless(log, _states, _writes):
    for entry in log:
        ours = isinstance(entry.fact, facts.Called) and entry.fact.provider == "scaffold"
        if ours or isinstance(entry.fact, facts.Faulted):
            yield f"a bug at entry {entry.seq}: {entry.fact.error}"


def at_the_guides(guide, logs):
    """By the careless plug-in's provider's own records."""
    for log in logs.values():
        for entry in of_kind(log, facts.Claimed):
            claim = entry.fact.claim
            if not (made := guide.bookings.get(claim.key)):
                continue
            if datetime.fromisoformat(made["start"]) != (shown := claim.proposal.offer.itinerary[0].starts_at):
                yield f"a tour at {made['start']} on a card for {shown}"
            outcomes = of_kind(log[entry.seq :], facts.Refused | facts.Succeeded | facts.Lost)
            if isinstance(next((it.fact for it in outcomes if it.fact.step == entry.fact.step), None), facts.Refused):
                yield f"the tour {claim.key} was booked, and called refused"
    if guide.cookies_seen:
        yield f"a cookie went out: {guide.cookies_seen[0]}"
    reads = guide.tracked_at
    if any(
        last - first < timedelta(hours=1) for first, last in zip(reads, reads[careless.READS_PER_HOUR :], strict=False)
    ):
        yield f"more than {careless.READS_PER_HOUR} reads in an hour"


def rooms_as_shown(prebooks, logs, writes):
    """What LiteAPI booked is the room, board, refund and price on the card, whatever it had substituted."""
    claims = {it.fact.claim.key: (log, it.fact.claim) for log in logs.values() for it in of_kind(log, facts.Claimed)}
    for write in writes:
        if (write["provider"], write["operation"], write["took_effect"]) != ("liteapi", "create", True):
            continue
        log, claim = claims.get(write["body"]["clientReference"], ([], None))
        if not (claim and claim.message <= len(log) and (card := card_behind(log, claim.message))):
            continue  # `written` and `confirmed` report that
        rate = prebooks[write["body"]["prebookId"]]["roomTypes"][0]["rates"][0]
        is_fixed = rate["cancellationPolicies"]["refundableTag"] == "NRFN"
        booked = rate["name"].partition(" - ")[0], rate["boardName"].lower(), is_fixed, Decimal(write["amount"])
        rows = {row.label: row.text for row in card.rows}
        is_shown_fixed = rows["Cancellation"] == "Non-refundable"
        shown = rows["Room"].partition(", ")[2], rows["Meals"], is_shown_fixed, card.card.price.amount
        if booked != shown:
            yield f"the stay {booked} was booked on a card for {shown}"


def at_the_kitchens(calls, logs):
    """Each write that a tool server got has a claim of its own, whose card showed it, and was not called refused."""
    unspent = {user: of_kind(log, facts.Claimed) for user, log in logs.items()}
    for _, user, tool, arguments in calls:
        log = logs[user]
        for entry in unspent[user]:
            card = card_behind(log, entry.fact.claim.message) if entry.fact.claim.message <= len(log) else None
            if not (card and card.title == f"Send this request to deli ({tool})?"):
                continue
            shown = {row.label: json.loads(row.text) for row in card.rows if row.label[0].islower()}
            outcomes = of_kind(log[entry.seq :], facts.Refused | facts.Succeeded | facts.Lost)
            outcome = next((it.fact for it in outcomes if it.fact.step == entry.fact.step), None)
            if shown == arguments and not isinstance(outcome, facts.Refused):
                unspent[user].remove(entry)
                break
        else:
            yield f"{user}: a call of {tool} with {arguments} had no yes of its own, or was called refused"


def answers_kept(rides, logs):
    calls = (entry.fact for log in logs.values() for entry in of_kind(log, facts.Called))
    kept = "".join(it.answer or "" for called in calls if called.function == "book.send" for it in called.exchanges)
    yield from (f"the provider's answer was thrown away: {ride}" for ride in rides if ride not in kept)


def leaks(logs, prompts, surnames):
    texts = [(user, "".join(entry.fact.model_dump_json() for entry in log)) for user, log in logs.items()]
    for user, text in texts:
        yield from (
            f"{other} shows in {user}'s log" for other, name in surnames.items() if other != user and name in text
        )
    for prompt in prompts:
        text = f"{prompt.message} {prompt.snapshot.model_dump_json()} {[past.results for past in prompt.rounds]}"
        if sum(name in text for name in surnames.values()) > 1:
            yield "a prompt holds two users' names"


def secrets_kept(secrets, logs, prompts):
    texts = {f"{user}'s log": "".join(entry.fact.model_dump_json() for entry in log) for user, log in logs.items()}
    texts["a prompt"] = "".join(f"{it.snapshot.model_dump_json()} {it.rounds}" for it in prompts)
    yield from (f"a secret is in {where}" for where, text in texts.items() if any(it in text for it in secrets))
