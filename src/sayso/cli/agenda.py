"""`sayso agenda`."""

import json

from sayso.cli.records import records_of
from sayso.core import message_text
from sayso.reports.agenda import item_as_json, upcoming


def show(named: str | None, *, as_json: bool) -> None:
    with records_of(named) as (store, user):
        items = upcoming(store.state(user), store.clock()) if store else []
    if as_json:
        print(json.dumps([item_as_json(item) for item in items]))
    elif items:
        print(*message_text.tidied(message_text.of_agenda(items)), sep="\n")
    else:
        print("Nothing is coming up.")
