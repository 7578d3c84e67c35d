"""All durable state: the log, and the projections, inbox and outbox that follow from it."""

from sayso.core.errors import StoreError
from sayso.store.database import using_folder
from sayso.store.due_checks import HELD_NOTICES, Check
from sayso.store.store import Store
from sayso.store.transaction import Transaction

__all__ = ["HELD_NOTICES", "Check", "Store", "StoreError", "Transaction", "using_folder"]
