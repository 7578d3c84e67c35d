"""FHIR's paths, below each clinic's base."""

from starlette.routing import Route

from sayso.sandbox.fhir import reading, wire, writing
from sayso.sandbox.gateway import Provider, read, write

FHIR = Provider("fhir", wire.envelope)

ROUTES = [
    Route("/{clinic}/metadata", read(FHIR, reading.metadata), methods=["GET"]),
    Route("/{clinic}/{kind}", read(FHIR, reading.search), methods=["GET"]),
    Route("/{clinic}/{kind}", write(FHIR, writing.operation, writing.create), methods=["POST"]),
    Route("/{clinic}/{kind}/{id}", read(FHIR, reading.read), methods=["GET"]),
    Route("/{clinic}/{kind}/{id}", write(FHIR, writing.operation, writing.update), methods=["PUT"]),
    Route("/{clinic}/{kind}/{id}", write(FHIR, "cancel", writing.patch), methods=["PATCH"]),
]
