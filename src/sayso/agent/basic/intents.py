"""Handles fixed intents, such as cancel and status, alike in every domain. The first that matches and answers wins."""

import re
from collections import Counter
from collections.abc import Callable

from sayso.agent.basic import changes, days, terms
from sayso.agent.basic.english import has, meaningful
from sayso.agent.basic.turn import PRICE, Topic, Turn, act, ask, call, one_at_a_time, told_apart
from sayso.agent.reasoner import Thought
from sayso.core.lifecycle import UNRESOLVED
from sayso.core.messages import plan_of
from sayso.core.proposal import BOOK, CANCEL
from sayso.core.yes_no import Reply, read_reply

_CANCEL = r"cancel|call (it |(the|my) booking )?off|(don't|do not|no longer) (need|want) (it|that|(a|the|my) booking)"
_KEEPING = r"keep|leave the|except|apart from|other than|(but|not) (the|my|our)|(don't|do not) cancel.* cancel"
_NEW_REQUEST = r"(need|want|like|book|find|get)( me| us)? an? (?!(\w+ )?refund\b)\w+"
_QUESTION = r"^(is|are|does|do|will|would|can i|could i|what|what's|which|who|who's|when|where|why|how|am i)"
_OF_ANY_BOOKING = r"^(what|when|where|which).* (my|our|i|we)|reference|confirmation"
_CONDITION = r"^(yes|yeah|sure|only|fine|book it)?\W*(but )?(only )?(if|as long as|provided|unless)"
_THANKS = r"^((great|cool|perfect|nice|got it)\W+)?(thanks?|cheers)( you| a lot| \w+ much| anyway)*$"
_NO_MESSAGES = "I can't pass on messages. Any number to ring is in the booking's status: say \"status\"."


def respond(turn: Turn) -> Thought | None:
    answers = (handle(turn) for pattern, handle in _INTENTS if turn.says(pattern))
    return next(filter(None, answers), None)


def _cancel(turn: Turn) -> Thought:
    order = re.search(r"(?i)\bcancel\b([^.;!?]*)", turn.text)  # another sentence may name something else in passing
    what = order[1] if order and meaningful(order[1]) else turn.text
    if not (steps := turn.steps if turn.says(_KEEPING) else turn.named(turn.steps, what)):
        return Thought("I see nothing like that to cancel." if turn.steps else "There is nothing to cancel.")
    is_unlike = turn.says("cancel (my|the|our)(?! booking)") and not meaningful(what) & turn.words_for(steps[0])
    is_all = has(r"^\W*(\w+ ){0,2}(both|all|everything)", what) and not turn.says(_KEEPING)
    if is_unlike or (len(steps) > 1 and not is_all):
        choices = [f"Cancel the {told_apart(step, steps)}" for step in steps]
        is_everything = len(steps) == len(turn.steps) > 1 and not turn.says(_KEEPING)
        return ask("Which one do you want to cancel?", [*choices, "Cancel everything"] if is_everything else choices)
    calls = (
        call("propose", step=step.id, operation=CANCEL) if step in turn.booked else call("plan", drop=step.id)
        for step in steps[:8]
    )
    return Thought(one_at_a_time(sum(step in turn.booked for step in steps[:8])), tuple(calls))


def _keep(turn: Turn) -> Thought | None:
    if step := turn.latest([step for step in turn.booked if step.card or step is turn.changing]):
        return act("plan", drop=step.id)
    return Thought("OK, I'll leave everything as it is.")


def _cancelling_cost(turn: Turn) -> Thought | None:
    if turn.says(_NEW_REQUEST) and turn.says("booking") and not turn.says(_QUESTION):
        return None
    step = turn.latest(turn.named(turn.steps))
    if step and step.booking:
        return act("query", step=step.id, operation=CANCEL)
    if step and step.card:
        return Thought(terms.answer(turn, step.card))
    return Thought("I don't know yet: each card shows its cancellation terms before you confirm it.")


def _give_up(turn: Turn) -> Thought | None:
    if turn.says(r"(take|get) (me|us)|make it|booking to \w+ instead"):
        return None
    step = turn.latest(turn.named([step for step in turn.steps if step.card or step in (*turn.waiting, turn.changing)]))
    if step:
        return act("plan", drop=step.id)
    how = ' To cancel a booking, say "cancel it".' if turn.booked else ""
    return Thought(f"Nothing is waiting, so I have changed nothing.{how}")


def _cost_so_far(turn: Turn) -> Thought:
    costs = [f"Your {step.label}: {step.paid}" for step in turn.booked if step.paid]
    total = [f"In all, for what is booked now: {turn.snapshot.user.paid}."] if len(costs) > 1 else []
    return Thought("\n".join((*costs, *total)), (call("look", what="spending"),))


def _give_up_the_plan(turn: Turn) -> Thought | None:
    """Drop a whole plan, usually one of several steps. Each of its bookings gets its own card to cancel it."""
    sizes = Counter(plan_of(step.id) for step in turn.steps)
    named = turn.named([step for step in turn.steps if sizes[plan_of(step.id)] > 1])
    if not (step := turn.latest(named or (turn.named(turn.steps) if turn.says("^(?!cancel).*whole") else []))):
        return None
    others = "; ".join(it.label for it in turn.booked if plan_of(it.id) != plan_of(step.id))
    note = f'This leaves what you booked separately: {others}. To cancel that too, say "cancel everything".'
    return Thought(note if others else "", (call("plan", drop=plan_of(step.id)),))


def _retry(turn: Turn) -> Thought | None:
    step = turn.latest([step for step in turn.steps if step.setback or step.state in UNRESOLVED]) or turn.current
    if step is None:
        return act("look") if turn.booked else Thought("There is nothing to try again.")
    if step.booking and step is not turn.changing:
        return act("propose", step=step.id, operation=CANCEL)
    return act(f"find_{step.domain}", step=step.id)


def _status(turn: Turn) -> Thought | None:
    if turn.current and turn.current.card and (turn.current.in_focus or not turn.booked) and turn.says("how|when|eta"):
        return None
    steps = turn.named(turn.booked)[-8:]
    return Thought(calls=tuple(call("query", step=step.id) for step in steps)) if steps else act("look")


def _show_again(turn: Turn) -> Thought:
    step = turn.latest(turn.named([step for step in turn.steps if step.card or step in turn.waiting]))
    if step and step.card:
        return act("propose", step=step.id, operation=step.card.operation)
    return act(f"find_{step.domain}", step=step.id) if step else act("look")


def _go_back(turn: Turn) -> Thought | None:
    said, named = meaningful(turn.text), turn.named(turn.waiting)
    return _show_again(turn) if len(named) == 1 and said and said <= turn.words_for(named[0]) else None


def _about_the_card(turn: Turn) -> Thought | None:
    step = turn.latest([step for step in turn.steps if step.card])
    is_about_more = turn.says(r"(?<!the )(?<!my )(?<!this )booking (to|from|in|near)|how much (was|did)")
    wants_more = r"(what|how) about|options|choices|what else|(can|could) i (get|have|book|go|use|pay|change|make)"
    another_price = turn.says(PRICE) and not turn.says(_CONDITION) and meaningful(turn.gist) - {"expensive", "due"}
    if step is None or step.card is None or turn.says(wants_more) or another_price or is_about_more:
        return None
    caveat = "\nI haven't taken that as a yes." if turn.says(_CONDITION) else ""
    return Thought(terms.answer(turn, step.card) + caveat)


def _about_the_booking(turn: Turn) -> Thought | None:
    step = turn.latest(turn.named(turn.booked))
    if step is None or step.booking is None or turn.says("to|from|home|an?|any|options|^(can|could)") or turn.quoted:
        return None
    if turn.says(PRICE) and step.booking.offer:
        return Thought(f"Price: {step.booking.offer.price}.")
    is_about_it = turn.says(f"it|booking|{_OF_ANY_BOOKING}") or meaningful(turn.text) & meaningful(str(step.booking))
    return act("query", step=step.id) if is_about_it else None


def _yes_or_no(turn: Turn) -> Thought | None:
    """Handle a plain yes or no that the scaffold passed on because no card was in front of the user."""
    reply, step = read_reply(turn.text), turn.current
    if reply is Reply.REFUSAL and turn.last.topic == Topic.UNREAD_WORDS:
        return Thought("OK. Say it all again in other words, one thing at a time.")
    if reply is Reply.REFUSAL:
        return Thought("OK.") if turn.last.choices else _give_up(turn)
    if reply is not Reply.ASSENT or turn.quoted:
        return None
    if any(step.setback or step.state in UNRESOLVED for step in turn.steps):
        return _retry(turn)
    if changing := turn.changing:
        return Thought("There is nothing to say yes to yet.", (call(f"find_{changing.domain}", step=changing.id),))
    if step and not step.questions:
        domain = turn.domains[step.domain].domain
        is_a_list = len(step.options) > 1 and not (step.card or domain.propose_best or domain.option in step.fields)
        question = "Which one? Give me its number." if is_a_list else ""
        return Thought(question, (call("propose", step=step.id, operation=BOOK),))
    if step is None:
        return Thought("Nothing is waiting for a yes.")
    return Thought("There is nothing to say yes to yet.", (call(f"find_{step.domain}", step=step.id),))


def _help(turn: Turn) -> Thought:
    examples = [f'"{example}"' for it in turn.domains.values() for example in it.domain.examples[:1]] or ["/help"]
    return Thought(f"{turn.abilities} Nothing happens until you confirm. Try {' or '.join(examples[:6])}.")


_INTENTS: tuple[tuple[str, Callable[[Turn], Thought | None]], ...] = (
    (r"^((hi|hello|hey|hiya|howdy|yo|there|good (morning|afternoon|evening)|how are you)\W*)+$", _help),
    (r"^(i need )?help( me)?\W*$|what (else )?(can|do) you do|who are you|how does (this|it) work", _help),
    (_THANKS, lambda _: Thought("You're welcome.")),
    (r"^(thanks\W+)?(good ?bye|bye|see you|good ?night|that's all)(\W+thanks)?$", lambda _: Thought("Bye for now.")),
    (
        r"^((hang|hold) on|wait|one (sec\w*|moment|minute)|let me (think|check)|hmm+)$",
        lambda _: Thought("Take your time."),
    ),
    (r"^(tell|message|text|warn|ask) (the|my|our) booking", lambda _: Thought(_NO_MESSAGES)),
    (rf"(?=.*\b({_KEEPING})).*({_CANCEL}).*", lambda turn: _cancel(turn) if len(turn.steps) > 1 else None),
    (r"(don't|do not|not|never) (want to )?cancel|^(no\W+)?keep (it|both|(the|my) booking)|^leave it as it is", _keep),
    (rf"({PRICE}|fees?|charged?|if i).*cancel\w*|cancel\w* (.* )?(free|fees?|costs?|policy|terms)", _cancelling_cost),
    (
        r"^(forget|scrap|drop|cancel|call off|never mind) (about )?"
        r"(the|my|our|this|that) (\w+ ){0,2}(trip|plan|whole thing)(?! .*(if|\?))",
        _give_up_the_plan,
    ),
    (r"^cancel(?! .*(if|\?))", _cancel),
    (
        r"refund(s|ed)?|(what|how much) .*get back|money back|^is (it|\w+ booking) refundable",
        _cancelling_cost,
    ),
    (r"^(can|could) i cancel|^how (do|can) i cancel", lambda turn: None if turn.booked else _cancelling_cost(turn)),
    (_CANCEL, _cancel),
    ("^skip", days.skip),
    (
        r"never mind|(forget|scrap|scratch|skip|drop|leave) (about )?(it|that|(the|my) (\w+ )?(booking|one))"
        r"|i'll walk|changed my mind$|don't (bother(?! (?!booking)(\w+ing|to)\b)|book)|^stop$|start over",
        _give_up,
    ),
    (
        r"(show|see|repeat|resend|bring back|pull up|where's|where is|what was)( me)? (that|the|this)( last)? "
        r"(card|offer|proposal)|(show|see)( me)? (it|that) (again|once more)|^(that|the) card again",
        _show_again,
    ),
    (r"(try|check|send|do) (it |that )?again|retry|once more", _retry),
    (
        r"what (have i|do i have|did i book|is booked|i have)|what's (booked|on|coming up)|agenda|itinerary"
        r"|(anything|i) booked\W*$",
        lambda turn: act("look", what="agenda" if turn.booked else "plans"),
    ),
    (
        r"^(?:(show|list|see|what are)( me)? )?(all )?(my (plans|reservations|trips)|my booking)\W*$",
        lambda _: act("look"),
    ),
    (
        r"where('s| is| are) (my|the|our|it|he|she|they|you)|status|eta|any (news|updates?)"
        r"|how (long|far)(?! (is it )?(to|from))"
        r"|^(is|has|did|was) (it|that|(my|the) booking) .*(booked|confirmed|coming|way|here|arrived?|through|late)"
        r"|(did|has) (it|that|this|(my|the|that) booking) (work(ed)?|(go|gone) through|get booked)"
        r"|when (will|does|is) (it|he|she|(my|the) booking)|who('s| is) (my|the) booking",
        _status,
    ),
    (r"(how much|what) (did|has|have) .*(cost|spen[dt]|paid|pay)", _cost_so_far),
    (r"\w+", changes.shift),
    (changes.ORDER, changes.order),
    (r"^((yes|no)\W+)?(book |show (me )?)?the .*(one|booking)(?! to)|back to the .* one|^the booking to", _go_back),
    (rf"{_QUESTION}|{_CONDITION}", _about_the_card),
    (r"\w+", changes.go_on),
    (_QUESTION, lambda turn: None if turn.waiting else _about_the_booking(turn)),
    (r"\w+", _yes_or_no),
)
