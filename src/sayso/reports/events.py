"""The events of a trace. In JSON they go by OTAIP's names, so that its files and ours are interchangeable."""

import json
from array import array
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, ConfigDict, PlainSerializer
from pydantic.alias_generators import to_camel

from sayso.kit import Frozen


def _in_utc(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


Timestamp = Annotated[AwareDatetime, PlainSerializer(_in_utc, when_used="json")]
Status = Literal["healthy", "degraded", "unhealthy"]


class Record(Frozen):
    """Its attributes are snake_case, and its JSON is camelCase."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True)

    def to_json(self) -> str:
        """One line, without the fields that are None."""
        return self.model_dump_json(exclude_none=True)


class GateResult(Record):
    model_config = ConfigDict(extra="allow")

    gate: str
    passed: bool


class Event(Record):
    """An event of any type. Fields that it does not declare are kept, under their JSON names."""

    model_config = ConfigDict(extra="allow")

    event_id: str
    type: str
    timestamp: Timestamp
    session_id: str | None = None


class AgentExecuted(Event):
    type: Literal["agent.executed"] = "agent.executed"
    agent_id: str
    input_hash: str
    confidence: int | float
    duration_ms: int | float
    success: bool
    gate_results: tuple[GateResult, ...]


class AdapterHealth(Event):
    type: Literal["adapter.health"] = "adapter.health"
    adapter_id: str
    status: Status
    latency_ms: int | float | None = None


_KNOWN: dict[str, type[Event]] = {"agent.executed": AgentExecuted, "adapter.health": AdapterHealth}


def read_event(fields: Mapping[str, Any]) -> Event:
    return _KNOWN.get(str(fields.get("type")), Event).model_validate(fields)


def gate_results(gates: Mapping[str, bool]) -> tuple[GateResult, ...]:
    return tuple(GateResult(gate=gate, passed=passed) for gate, passed in gates.items())


def input_hash(given: object) -> str:
    """OTAIP's: Java's string hash of the input as compact JSON. It tells inputs apart, and hides nothing."""
    try:
        text = json.dumps(given, separators=(",", ":"), ensure_ascii=False, default=str)
    except Exception:  # a refused input is traced too, and it may be anything
        text = ""
    hashed = 0
    for unit in array("H", text.encode("utf-16", "surrogatepass"))[1:]:  # after the byte order mark
        hashed = (31 * hashed + unit) % 2**32
    return f"{hashed:08x}"
