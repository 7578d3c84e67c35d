"""The one place that lists the stand-ins and the tables they keep."""

import weakref
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from starlette.applications import Starlette
from starlette.routing import Mount

from sayso.sandbox import control, documents, ecb, faults, ledger, quotes, rides, store, visits
from sayso.sandbox.calcom import routes as calcom
from sayso.sandbox.duffel import records as duffel_records
from sayso.sandbox.duffel import routes as duffel
from sayso.sandbox.fhir import routes as fhir
from sayso.sandbox.liteapi import routes as liteapi
from sayso.sandbox.lyft import auth as lyft_auth
from sayso.sandbox.lyft import routes as lyft
from sayso.sandbox.photon import routes as photon
from sayso.sandbox.square import routes as square
from sayso.sandbox.uber import auth as uber_auth
from sayso.sandbox.uber import routes as uber
from sayso.sandbox.wix import routes as wix

SCHEMAS = (
    faults.SCHEMA,
    ledger.SCHEMA,
    quotes.SCHEMA,
    rides.SCHEMA,
    visits.SCHEMA,
    documents.SCHEMA,
    uber_auth.SCHEMA,
    lyft_auth.SCHEMA,
    duffel_records.SCHEMA,
)
MOUNTS = {
    "/uber": uber.ROUTES,
    "/lyft": lyft.ROUTES,
    "/duffel": duffel.ROUTES,
    "/fhir": fhir.ROUTES,
    "/square": square.ROUTES,
    "/wix": wix.ROUTES,
    "/calcom": calcom.ROUTES,
    "/liteapi": liteapi.ROUTES,
    "/photon": photon.ROUTES,
    "/ecb": ecb.ROUTES,
    "/control": control.ROUTES,
}


def assemble(state: Path | None, clock: Callable[[], datetime]) -> Starlette:
    app = Starlette(routes=[Mount(prefix, routes=routes) for prefix, routes in MOUNTS.items()])
    app.state.clock = clock
    app.state.db = store.connect(state, SCHEMAS)
    weakref.finalize(app, app.state.db.close)  # in-process callers send no shutdown event
    return app
