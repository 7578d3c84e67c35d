"""All durable state: the log, and the projections, inbox and outbox that follow from it."""

from sayso.core.errors import StoreError
from sayso.store.audit import Audited, Flaw
from sayso.store.awaited import AsyncStore
from sayso.store.database import using_folder
from sayso.store.due_checks import HELD_NOTICES, Check
from sayso.store.rate_budget import RateBudget
from sayso.store.secrets import Secrets
from sayso.store.store import Store
from sayso.store.transaction import Transaction
from sayso.store.user_store import UserStore

__all__ = [
    "HELD_NOTICES",
    "AsyncStore",
    "Audited",
    "Check",
    "Flaw",
    "RateBudget",
    "Secrets",
    "Store",
    "StoreError",
    "Transaction",
    "UserStore",
    "using_folder",
]
