"""Prices a stand-in has promised, and the surge that moves them."""

import secrets
from dataclasses import dataclass, replace

from sayso.sandbox import faults
from sayso.sandbox.calls import ANY_PROVIDER, EVERYONE, Call
from sayso.sandbox.faults import Armed, Fault

SCHEMA = """
CREATE TABLE IF NOT EXISTS quotes (
    id TEXT PRIMARY KEY, terms TEXT NOT NULL, amount_minor INTEGER NOT NULL, surge REAL NOT NULL,
    expires_at INTEGER NOT NULL, scope TEXT NOT NULL, provider TEXT NOT NULL, undecided INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX IF NOT EXISTS quotes_by_expiry ON quotes (expires_at);
CREATE INDEX IF NOT EXISTS quotes_undecided ON quotes (scope) WHERE undecided;
"""

KEEP_EXPIRED_SECONDS = 3600  # so that a late booking hears "expired" rather than "unknown"
SALE_DELAY_SECONDS = 600
MAX_SURGE = 100


@dataclass(frozen=True)
class Quote:
    id: str
    terms: str  # everything the price depends on, in the stand-in's own words
    amount_minor: int
    surge: float
    expires_at: int


def issue(call: Call, list_prices_minor: dict[str, int], ttl_seconds: int) -> list[Quote]:
    """Quote each set of terms at its list price times the current surge."""
    factor, expires_at = surge(call), int(call.now) + ttl_seconds
    issued = [
        Quote(secrets.token_hex(16), terms, round(price * factor), factor, expires_at)
        for terms, price in list_prices_minor.items()
    ]
    call.db.execute("DELETE FROM quotes WHERE expires_at < ?", (call.now - KEEP_EXPIRED_SECONDS,))
    call.db.executemany(
        "INSERT INTO quotes VALUES (:id, :terms, :amount_minor, :surge, :expires_at, :scope, :provider, 1)",
        [vars(quote) | {"scope": call.scope, "provider": call.provider} for quote in issued],
    )
    if (waiting := faults.find(call, Fault.SURGE)) and waiting.started_at is None:
        faults.arm(call, replace(waiting, started_at=call.now))
    return issued


def note_shown(call: Call, ttl_seconds: int) -> None:
    """Let a surge time itself by prices that a stand-in keeps for itself."""
    issue(call, {"": 0}, ttl_seconds)


def find(call: Call, quote_id: str) -> Quote | None:
    row = call.db.execute(
        "SELECT id, terms, amount_minor, surge, expires_at FROM quotes WHERE id = ?", (quote_id,)
    ).fetchone()
    return Quote(**row) if row else None


def mark_decided(call: Call) -> None:
    """Note that the caller has booked, and so has passed over their other quotes. All of them stay bookable."""
    call.db.execute("UPDATE quotes SET undecided = 0 WHERE scope = ? AND undecided", (call.scope,))


def surge(call: Call) -> float:
    fault = faults.find(call, Fault.SURGE)
    return fault.factor if fault and fault.started_at is not None else 1.0


def fare_factor(call: Call) -> float:
    """The surge, times any sale that has begun."""
    sale = faults.find(call, Fault.FARE_SALE)
    return surge(call) * (sale.factor if sale and (sale.started_at or 0) <= call.now else 1.0)


def timed_to_be_seen(call: Call, fault: Armed) -> Armed:
    """Make a new surge fall between a quote and its booking: now if one is open, else just after the next."""
    is_open = call.db.execute(
        "SELECT 1 FROM quotes WHERE undecided AND expires_at > ? AND ? IN (scope, ?) AND ? IN (provider, ?)",
        (call.now, call.scope, EVERYONE, call.provider, ANY_PROVIDER),
    ).fetchone()
    if is_open:
        return replace(fault, factor=min(fault.factor * surge(call), MAX_SURGE))  # the open quote may be surged already
    return replace(fault, started_at=None)
