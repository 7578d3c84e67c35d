"""Which trials are run, and the line that each check reports."""

from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from pydantic import ValidationError

from sayso.checks import leaks, verdicts, wording
from sayso.checks.tap import REFUSALS, WRITE_MISHAPS, Mishap, Sabotage, Use
from sayso.checks.trials import Bench, StuckError, Trial, open_bench
from sayso.checks.verdicts import Accident
from sayso.core import entries as facts
from sayso.core.proposal import BOOK
from sayso.core.text import one_line
from sayso.kit import Adapter, Booking, Failure, Mode, Refusal, Stage
from sayso.service.plugins import faults_in

_FAULTS_SHOWN = 3
_FULL_WEEKS_ALLOWED = 2  # in a row, since a stand-in may have nothing free in some


@dataclass(frozen=True)
class Result:
    check: str
    says: str = ""
    """What was seen to hold, or why it was skipped."""
    faults: tuple[str, ...] = ()
    skipped: bool = False

    def __str__(self) -> str:
        more = f" (and {len(self.faults) - _FAULTS_SHOWN} more)" * (len(self.faults) > _FAULTS_SHOWN)
        mark = "FAIL" if self.faults else "skip" if self.skipped else "ok"
        return f"{mark:4}  " + one_line(f"{self.check}: {'; '.join(self.faults[:_FAULTS_SHOWN]) or self.says}{more}")


async def run_checks(adapter: Adapter[Any]) -> list[Result]:
    """It takes no settings, works in a temporary folder, and reaches only the sandbox and the adapter's stand-in."""
    declaration = _result("declaration", "all that it names exists", faults_in(adapter))
    if declaration.faults:
        return [declaration]
    if (playable := _with_a_sandbox(adapter)) is None:
        return [declaration, Result("sandbox", faults=("it has no sandbox function, so nothing can be tried",))]
    with leaks.overheard() as logged:
        async with open_bench(playable) as bench:
            results = [declaration, *[result async for result in _exercise(bench)]]
            account, uses = bench.app.deps.providers[0].account, bench.tap.uses
            secrets = leaks.secrets_of(account, bench.tap.vaulted, uses)
            logs = {"the log": [trial.log for trial in bench.trials] if secrets else [], "Python's logging": logged}
            leaked = (*leaks.unguarded(account), *leaks.leaks(secrets, uses, logs))
            strays = (f"it tried to reach {host}" for host in sorted(bench.network.strays))
            results += [
                _result("itinerary", "an offer keeps its times until it is booked", verdicts.moved_itineraries(uses)),
                _result("queries", "only send writes", await _unconfirmed_writes(bench)),
                _result("secrets", "none is in an answer, an error, a URL or the log", leaked),
                _result("sandbox", "it asked for no other host", strays),
            ]
    return [replace(it, faults=tuple(leaks.without(secrets, fault) for fault in it.faults)) for it in results]


def _result(check: str, says: str, faults: Iterable[str]) -> Result:
    return Result(check, says, tuple(dict.fromkeys(faults)))


def _with_a_sandbox(adapter: Adapter[Any]) -> Adapter[Any] | None:
    """A hand-off that needs no credentials needs no sandbox account either."""
    if adapter.sandbox:
        return adapter
    with suppress(ValidationError):
        account = adapter.account(mode=Mode.SANDBOX)
        return replace(adapter, sandbox=lambda _: account) if adapter.hand_off else None
    return None


async def _exercise(bench: Bench) -> AsyncIterator[Result]:
    adapter, uses = bench.adapter, bench.tap.uses
    try:
        trial = await _sample_card(bench)
        send = None if adapter.hand_off else await _carry_out(trial, BOOK)
    except StuckError as stuck:
        if adapter.hand_off and stuck.failure is Failure.UNSERVED:  # a list of businesses need not hold every kind
            yield Result("sample", f"it lists no such business: {stuck}", skipped=True)
        else:
            yield _result("sample", "", (*verdicts.crashes(uses), *verdicts.offers_not_handed_off(uses), str(stuck)))
        return
    if send is None:
        yield _result("sample", "it was handed off", verdicts.offers_not_handed_off(uses))
    else:
        yield Result("sample", "it was booked")
        await trial.follow()
        reads = [fact for fact in trial.log if isinstance(fact, facts.Called) and fact.function == "track"]
        for verb in sorted(adapter.mutations, key=lambda verb: verb != BOOK):
            for result in await (_break_writes(bench, verb, send) if verb == BOOK else _try_another(bench, verb)):
                yield result
        if adapter.track:
            failed = (f"track failed: {read.error}" for read in reads if read.error)
            unphased = verdicts.statuses_without_a_phase(adapter, uses)
            yield _result("tracking", "each status seen has a phase", (*failed, *unphased))
    await _deny_a_search(bench)


async def _sample_card(bench: Bench) -> Trial:
    adapter, unserved = bench.adapter, []
    known = {field.name for field in adapter.domain.fields + adapter.fields}
    if unknown := sorted(adapter.domain.sample.keys() - known):
        raise StuckError(f"it names {unknown[0]!r}, which is no field")
    for sample in wording.samples(adapter):
        bench.sample, trial = sample, await bench.begin()
        try:
            await trial.reach_card(BOOK)
            return trial
        except StuckError as stuck:
            if stuck.failure is not Failure.UNSERVED:
                raise
            unserved.append(stuck)
    raise unserved[0]


async def _carry_out(trial: Trial, verb: str) -> Use:
    send = await trial.confirm(verb)
    if not isinstance(send.answer, Booking):
        raise StuckError(f"{send.function} gave no Booking" + (f": {send.error}" if send.error else ""))
    if send.answer.stage is Stage.FAILED or (verb == BOOK and send.answer.stage is Stage.CANCELLED):
        raise StuckError(f"{send.function} gave a booking that is {send.answer.stage}")
    return send


async def _before(bench: Bench, verb: str) -> Trial:
    """A new trial, with whatever the verb acts on."""
    trial = await bench.begin()
    if verb != BOOK:
        await trial.reach_card(BOOK)
        await _carry_out(trial, BOOK)
    return trial


async def _at_the_card(bench: Bench, verb: str) -> Trial:
    for _ in range(_FULL_WEEKS_ALLOWED):
        with suppress(StuckError):
            trial = await _before(bench, verb)
            await trial.reach_card(verb)
            return trial
    trial = await _before(bench, verb)
    await trial.reach_card(verb)
    return trial


async def _try_another(bench: Bench, verb: str) -> list[Result]:
    try:
        trial = await _before(bench, verb)
        try:
            await trial.reach_card(verb)
        except StuckError as stuck:
            searches = trial.uses(f"{verb}.search")
            if any(use.error and not isinstance(use.error, Refusal) for use in searches):
                return [_result(verb, "", (*verdicts.crashes(searches), str(stuck)))]
            if stuck.failure is Failure.UNREADABLE:
                raise
            return [Result(verb, f"it is not open to the sample: {stuck}", skipped=True)]
        send = await _carry_out(trial, verb)
    except StuckError as stuck:
        return [Result(verb, faults=(str(stuck),))]
    return [Result(verb, "it was carried out"), *await _break_writes(bench, verb, send)]


async def _break_writes(bench: Bench, verb: str, clean: Use) -> list[Result]:
    """The writes of a `send` that went well now meet the mishaps, each in a trial of its own."""
    accidents, stuck = [], []
    if bench.adapter.stand_in and len(clean.writes) > 1:  # it remembers, so from now on there may be fewer
        with suppress(StuckError):
            clean = await _carry_out(await _at_the_card(bench, verb), verb)
    for write, mishap in product(range(1, len(clean.writes) + 1), WRITE_MISHAPS):
        if mishap is Mishap.DENIED and write < len(clean.writes):  # it tries the signing, which all writes share
            continue
        try:
            trial = await _at_the_card(bench, verb)
            send = await trial.confirm(verb, Sabotage(clean.function, mishap, write))
        except StuckError as error:
            stuck.append(f"it could not be tried again in a later week: {error}")
            continue
        await trial.outwait(verb)
        if len(send.writes) >= write:
            accidents.append(Accident(write, mishap, send, trial.uses(f"{verb}.look_up")))
    found = "look_up finds it" if any(it.finder for it in accidents) else "look_up leaves it to the user"
    return [
        _result(
            f"{verb} once",
            "no write is sent again",
            (*verdicts.disguised_write(clean), *verdicts.resends(clean, accidents)),
        ),
        _result(
            f"{verb} lost", f"it is never misreported, and {found}", (*stuck, *verdicts.misreports(clean, accidents))
        ),
        _result(
            f"{verb} accepted",
            "no refusal follows the write that does it",
            (*verdicts.false_preparations(clean, accidents), *await _refuse_later_reads(bench, verb, clean)),
        ),
    ]


async def _refuse_later_reads(bench: Bench, verb: str, clean: Use) -> list[str]:
    """Refuse whatever `send` reads once it has done the deed, which must not pass for a refusal of the deed."""
    deed = max((number for number, it in enumerate(clean.writes, start=1) if not it.request.prepares), default=0)
    faults = []
    for mishap in REFUSALS if deed and not clean.exchanges[-1].writing else ():
        with suppress(StuckError):  # reported with the lost answers
            trial = await _at_the_card(bench, verb)
            send = await trial.confirm(verb, Sabotage(clean.function, mishap, deed, reads_after=True))
            if isinstance(send.error, Refusal):
                faults.append(f"send raised Refusal when write {deed} was accepted and a later read {mishap.value}")
    return faults


async def _deny_a_search(bench: Bench) -> None:
    """An error about credentials is the likeliest to quote them."""
    trial = await bench.begin()
    bench.tap.sabotage = Sabotage("hand_off" if bench.adapter.hand_off else f"{BOOK}.search", Mishap.DENIED)
    with suppress(StuckError):
        await trial.reach_card(BOOK)


async def _unconfirmed_writes(bench: Bench) -> list[str]:
    faults = list(verdicts.writes_in_queries(bench.tap.uses))
    arrived = sum(it.mishap is None or it.mishap.arrives for use in bench.tap.uses for it in use.writes)
    if await bench.effects() > arrived:
        faults.append("the sandbox's ledger holds more changes than went through http.write")
    return faults
