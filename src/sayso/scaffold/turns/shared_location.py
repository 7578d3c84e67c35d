"""A shared location. It answers a question about a place if one is open, and otherwise says where the user is."""

from sayso.core import entries as facts
from sayso.core.messages import Answer, Kind, Message
from sayso.core.request import Given
from sayso.kit import Place, PlaceField
from sayso.resolve.places import zone_at
from sayso.scaffold.unit_of_work import UnitOfWork


def take(work: UnitOfWork, pin: facts.Pin, asked: Message | None) -> Answer | None:
    address = pin.label or f"Your pin ({pin.latitude:.5f}, {pin.longitude:.5f})"
    place = Place(
        address=address, latitude=pin.latitude, longitude=pin.longitude, zone=zone_at(pin.latitude, pin.longitude)
    )
    name = next((field.name for field in asked.fields if field.type == "place"), None) if asked else None
    field = work.deps.fields(asked.domain or "").get(name or "") if asked else None
    elsewhere = isinstance(field, PlaceField) and field.role not in ("origin", "area")
    with work.edit() as tx:
        if not elsewhere:
            tx.append(facts.SessionChanged(session=tx.state.chat.session.but(location=place)))
        if not (asked and asked.step and field):
            work.send(tx, Message(kind=Kind.NOTICE, body=f"For this session, you are at: {place}."))
            return None
    if isinstance(field, PlaceField) and field.airport:
        return Answer(step=asked.step, field=field.name, given=Given(words="here"))
    return Answer(step=asked.step, field=field.name, given=Given(value=place))
