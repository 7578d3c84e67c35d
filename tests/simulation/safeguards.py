"""Takes each safeguard out in turn, and sees the simulation catch it. Name some to try only those."""

import asyncio
import logging
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from unittest import mock

from sayso.core import caps, notices, plan_fold
from sayso.core import confirmation as rule
from sayso.core import entries as facts
from sayso.core.buttons import command_in, place_of
from sayso.core.conversation import Conversation, Focus
from sayso.core.proposal import Proposal
from sayso.core.standing_requests import progress
from sayso.scaffold import fields
from sayso.scaffold.adapter_calls import operations, pipeline, rate_budget
from sayso.scaffold.adapter_calls.http import RecordingHttp
from sayso.scaffold.execution import gate, recovery, tracking
from sayso.scaffold.monitor.standing import firing
from sayso.scaffold.planning import present
from sayso.scaffold.turns import router
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.service import wiring
from sayso.store import UserStore, chain, projections
from tests.simulation.run import simulate

MOST_RUNS = 300


def instead(owner, name, value):
    return partial(mock.patch.object, owner, name, value)


def around(owner, name, wrapper):
    """The wrapper is given the real function, and then its arguments."""
    real = getattr(owner, name)
    return instead(owner, name, lambda *arguments, **named: wrapper(real, *arguments, **named))


def keeping_the_card(after, step, fact):
    moved = after(step, fact)
    return moved.but(proposal=step.proposal, search=step.search) if isinstance(fact, facts.Claimed) else moved


def taking_any_card(objection_to, consent, state, now):
    step = state.step(consent.card.step)
    if step and step.proposal:
        consent = replace(consent, card=consent.card.but(proposal=step.proposal.id, digest=step.proposal.digest))
    return objection_to(consent, state, now)


def acting_as_the_buttons_owner(on_press, work, agent, entry, action_id):
    awaited, place = work.store._store, [place_of(action_id)]
    store = awaited.blocking
    owner = next((it for it in store.users() if command_in(store.entries(it, place), action_id)), work.user)
    theirs = UnitOfWork(work.deps, UserStore(awaited, owner), known=store.state(owner))
    return on_press(theirs, agent, entry, action_id)


def sending_again(resume, work, step):
    return gate._send(work, step, step.attempt.claim) if work.message else resume(work, step)


async def telling_first(tracked, work, step, booking):
    await work.edit(present.notify, step, f"Your {step.label}: {booking.summary}")
    await tracked(work, step, booking)


async def confirming_for_them(bring_up, work, step):
    await bring_up(work, step)
    if (card := work.state.chat.focus.card) and card.step == step.id:
        await gate.confirm(work, rule.Consent(work.user, card, work.state.chat.handled, work.now, pressed=True))


def forgetting_its_finds(after, known, fact, now):
    return after(known, fact, now).but(found=())


def objecting(wrapper):
    """The rule is asked when the yes arrives, and again at the claim."""
    return (around(module, "objection_to", wrapper) for module in (gate, rule))


def leaving_out_later_sums(check, cap, price, _due_later, earlier, rates):
    return check(cap, price, None, [charge.but(due_later=None) for charge in earlier], rates)


def sealing_unread(value, key, place):
    return key.seal(value.model_dump_json().encode(), place)


NO_CLEANING = instead(pipeline, "storable_data", lambda value: value)
LONG_AGO = datetime.min.replace(tzinfo=UTC)

# Each is the violation that must be reported, and then the changes that take the safeguard out.
REMOVALS = {
    "single use": ("was spent", around(plan_fold, "_after", keeping_the_card)),
    "digest": ("a yes to other terms", *objecting(taking_any_card)),
    "owner": ("no yes from its owner", around(router, "_on_press", acting_as_the_buttons_owner)),
    "expiry": ("an expired card", *objecting(lambda real, yes, state, _: real(yes, state, LONG_AGO))),
    "re-validation": ("against a ceiling", instead(Proposal, "covers", lambda *_: True)),
    "claim": ("one yes caused", around(recovery, "resume", sending_again)),
    "cap re-check": ("passed a cap", instead(caps, "unacknowledged", lambda *_: False)),
    "log before notice": ("came before its entry", around(tracking, "tracked", telling_first)),
    "marks": ("as the user's own", instead(fields, "traced", lambda _, given, __: given)),
    "focus": ("a reply to a notice", instead(Focus, "was_interrupted_before", lambda *_: False)),
    "held notices": ("did not wait behind", instead(notices, "held_until", lambda *_, **__: None)),
    "yes to undo": ("undid something", instead(Proposal, "undoes", False)),
    "yes to a card that came back": (
        "a card that had come back",
        around(rule, "_wordings_taken", lambda real, card, proposal: real(card.but(returned=False), proposal)),
    ),
    "stop": ("after a stop", instead(rule, "_takes_back", lambda *_: False)),
    "cap's zone": ("passed the day's cap", instead(Conversation, "zone_of", lambda chat, _: chat.local_zone)),
    "sums due later": ("passed the day's cap", around(caps, "check", leaving_out_later_sums)),
    "itinerary": ("on a card for", instead(Proposal, "has_itinerary", lambda *_: True)),
    "accepted write": ("called refused", instead(RecordingHttp, "can_be_refused", True)),
    "late answer": ("answer was thrown away", instead(UnitOfWork, "fenced_by_the_claim", nullcontext)),
    "cookies": ("a cookie went out", instead(wiring, "no_cookies", lambda: None)),
    "read budget": ("reads in an hour", instead(rate_budget, "take_for_a_status", mock.AsyncMock())),
    "provider gone": (
        "never asked",
        instead(recovery, "_lag", lambda work, it: operations.mutation_at(work, it.venue, it.operation).lag),
    ),
    "a standing request's own yes": ("on an earlier yes", around(firing, "bring_up", confirming_for_them)),
    "once for each find": ("asked twice", around(progress, "_after_its_own", forgetting_its_finds)),
    "cleaning": ("UnstorableError", NO_CLEANING),
    # It is the second line of defence, so the first goes too.
    "reading back": (
        "Cannot read",
        NO_CLEANING,
        *(instead(module, "seal", sealing_unread) for module in (chain, projections)),
    ),
}


@contextmanager
def without(name):
    with ExitStack() as stack:
        yield [stack.enter_context(change()) for change in REMOVALS[name][1:]]


def first_catch(name):
    """The first seed and violation in which the simulation reports what is expected, or None."""
    with without(name):
        for seed in range(MOST_RUNS):
            for violation in asyncio.run(simulate(seed)).violations:
                if REMOVALS[name][0] in violation:
                    return f"seed {seed}: {violation}"
    return None


if __name__ == "__main__":
    logging.disable()  # with a safeguard gone, internal errors are to be expected
    names, missed = sys.argv[1:] or list(REMOVALS), 0
    with ProcessPoolExecutor() as pool:
        for name, caught in zip(names, pool.map(first_catch, names), strict=True):
            missed += caught is None
            print(f"{name}: {caught or 'NOT CAUGHT'}", flush=True)
    sys.exit(missed)
