"""Reaching one clinic's server: reads, paged searches, single writes, and errors."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import urlencode, urljoin, urlsplit

from sayso.kit import Failure, Http, ProviderError, Refusal, Request, Response
from sayso.providers.fhir.clinics import ID_PATTERN, Clinic, FhirCall
from sayso.providers.shared.errors import BY_STATUS, explained, is_a_no

Resource = dict[str, Any]

KEY_SYSTEM = "urn:sayso:attempt"
MOST_PAGES = 8
_MEDIA_TYPE = "application/fhir+json"
_BY_STATUS = BY_STATUS | dict.fromkeys((409, 412, 423), Failure.EXPIRED)


class StatusRefusal(Refusal):
    status: int


class Found(NamedTuple):
    resources: list[Resource]
    whole: bool
    """False if there were more pages than we read."""


@dataclass(frozen=True)
class Server:
    http: Http
    clinic: Clinic

    @classmethod
    def of(cls, call: FhirCall, name: object) -> "Server":
        return cls(call.http, call.account.clinic(name))

    async def read(self, kind: str, key: str) -> Resource:
        resource = dict(await self._get(self._url(kind, key), confidential=False))
        if (resource["resourceType"], resource["id"]) != (kind, key):
            raise ProviderError(Failure.UNREADABLE, "it answered with another record than the one asked for")
        return resource

    async def search(self, kind: str, *criteria: tuple[str, str]) -> Found:
        """A server may ignore any criterion, so the caller checks each again."""
        url = f"{self._url(kind)}?{urlencode([*criteria, ('_count', '100')])}"
        resources: list[Resource] = []
        for page in range(MOST_PAGES):
            # The token sees every patient, and a next link may name one.
            logged_as = f"{self._url(kind)} (page {page + 1})" if page else None
            bundle = await self._get(url, confidential=kind != "Slot", logged_as=logged_as)
            if bundle["resourceType"] != "Bundle":
                raise ProviderError(Failure.UNREADABLE, "it answered a search with no list")
            entries = (entry.get("resource", {}) for entry in bundle.get("entry", ()))
            resources += (it for it in entries if it.get("resourceType") == kind)
            following = next((link["url"] for link in bundle.get("link", ()) if link["relation"] == "next"), None)
            if following is None:
                return Found(resources, whole=True)
            url = urljoin(url, following)
            if _origin(url) != _origin(self.clinic.url):
                raise ProviderError(Failure.UNREADABLE, "its list goes on at another server, which I won't follow")
        return Found(resources, whole=False)

    async def create(self, resource: Resource, unless_key: str | None) -> Resource:
        kind = resource["resourceType"]
        condition = {"If-None-Exist": f"identifier={KEY_SYSTEM}|{unless_key}"} if unless_key else {}
        response = await self._write("POST", self._url(kind), resource, condition)
        if created := _echoed(response, kind):
            return created
        try:
            return await self.read(kind, id_in(response.headers.get("location", "").partition("/_history")[0], kind))
        except Refusal:  # of the read: the write stands
            raise ProviderError(Failure.PENDING, "it took the request, but does not show it yet") from None

    async def update(self, read: Resource, changed: Resource) -> str | None:
        """Replace a resource, unless it has changed since it was read. Answers with its new version."""
        kind = read["resourceType"]
        response = await self._write("PUT", self._url(kind, read["id"]), changed, _if_match(read))
        etag = response.headers.get("etag", "").removeprefix("W/").strip('"')
        return version_of(_echoed(response, kind) or {}) or etag or None

    async def set_status(self, read: Resource, status: str) -> None:
        patch = [{"op": "replace", "path": "/status", "value": status}]
        headers = _if_match(read) | {"Content-Type": "application/json-patch+json"}
        await self._write("PATCH", self._url(read["resourceType"], read["id"]), patch, headers)

    async def _get(self, url: str, *, confidential: bool, logged_as: str | None = None) -> Any:
        request = Request("GET", url, self._headers, confidential=confidential, logged_as=logged_as)
        return _checked(await self.http.read(request), quotable=not confidential).json()

    async def _write(self, method: str, url: str, body: object, extra: Mapping[str, str]) -> Response:
        headers = self._headers | {"Content-Type": _MEDIA_TYPE, "Prefer": "return=representation", **extra}
        # Turning down a Patient, a server may describe the record that it clashes with.
        confidential = url == self._url("Patient")
        prepares = not url.startswith(self._url("Appointment"))
        request = Request(method, url, headers, json=body, confidential=confidential, prepares=prepares)
        return _checked(await self.http.write(request), quotable=not confidential)

    @property
    def _headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.clinic.token.get_secret_value()}", "Accept": _MEDIA_TYPE}

    def _url(self, kind: str, key: str | None = None) -> str:
        if key is not None and not re.fullmatch(ID_PATTERN, key):
            raise ProviderError(Failure.UNREADABLE, detail=f"it gave no usable id for the {kind}")
        return f"{self.clinic.url}/{kind}" + (f"/{key}" if key else "")


def id_in(reference: str, kind: str) -> str:
    """From a relative or absolute reference. Empty if that is to another kind of resource."""
    found = re.search(rf"(?:^|/){kind}/({ID_PATTERN})(?:/_history/[^/]+)?$", reference)
    return found[1] if found else ""


def version_of(resource: Resource) -> str | None:
    version = resource.get("meta", {}).get("versionId")
    return str(version) if version else None


def identifier(key: str) -> Resource:
    return {"system": KEY_SYSTEM, "value": key}


def keys_on(resource: Resource) -> list[str]:
    """The attempts of ours that it names."""
    return [it.get("value") for it in resource.get("identifier", ()) if it.get("system") == KEY_SYSTEM]


def instant(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None:
        raise ValueError("an instant needs an offset")
    return moment


def words_of(concept: Resource) -> str:
    displays = (coding.get("display") for coding in concept.get("coding", ()))
    return str(concept.get("text") or next(filter(None, displays), ""))[:300]


def practitioners(actors: list[Resource]) -> list[Resource]:
    """An actor can also be a room, or a patient."""
    return [it for it in actors if id_in(it.get("reference", ""), "Practitioner(?:Role)?")]


def names_of(actors: list[Resource]) -> str:
    return ", ".join(str(it["display"]) for it in actors if it.get("display"))[:300]


def _if_match(resource: Resource) -> dict[str, str]:
    if (version := version_of(resource)) is None:
        raise Refusal(
            Failure.SETUP, "its records can't safely be changed from here", detail="its server keeps no versions"
        )
    return {"If-Match": f'W/"{version}"'}


def _echoed(response: Response, kind: str) -> Resource | None:
    body = response.json() if response.content else {}
    return body if body.get("resourceType") == kind else None


def _origin(url: str) -> tuple[object, ...]:
    parts = urlsplit(url)
    return parts.scheme, parts.username, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _checked(response: Response, *, quotable: bool) -> Response:
    if response.ok:
        return response
    complaint = _complaint(response) if quotable else ""
    if not is_a_no(response):
        raise explained(ProviderError, Failure.OUTAGE, response, complaint)
    refusal = explained(StatusRefusal, _BY_STATUS.get(response.status, Failure.INVALID), response, complaint)
    refusal.status = response.status
    raise refusal


def _complaint(response: Response) -> str:
    try:
        issue = next(it for it in response.json()["issue"] if it["severity"] in ("fatal", "error"))
        return words_of(issue.get("details", {})) or str(issue["diagnostics"])[:300]
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration):
        return ""
