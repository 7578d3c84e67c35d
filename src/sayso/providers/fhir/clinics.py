"""The account: a list of clinics, each with its own server and token."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, SecretStr, model_validator

from sayso.kit import Account, BaseUrl, Business, Call, Mode
from sayso.providers.shared.visits import no_longer_listed

ID_PATTERN = r"[A-Za-z0-9][A-Za-z0-9.-]{0,63}"


class Style(StrEnum):
    PLAIN = "plain"
    """A store that ties no Appointment to its Slot, so marking the Slot falls to us."""
    OWNS_SLOTS = "owns-slots"
    """The server takes and frees the Slot itself."""


class Clinic(Business):
    url: BaseUrl
    token: SecretStr
    style: Style
    schedules: tuple[Annotated[str, Field(pattern=f"^{ID_PATTERN}$")], ...] = ()
    """The ids of those that may be booked. With none, all may."""
    sparse: bool = False
    """Its server refuses `Slot.identifier` and `Patient.contact`."""


class FhirAccount(Account):
    clinics: tuple[Clinic, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if len({clinic.name for clinic in self.clinics}) < len(self.clinics):
            raise ValueError("each clinic needs a name of its own")
        if self.mode is Mode.LIVE and not all(clinic.url.startswith("https:") for clinic in self.clinics):
            raise ValueError('a clinic\'s url must be https when mode is "live"')
        return self

    def clinic(self, name: object) -> Clinic:
        for clinic in self.clinics:
            if clinic.name == name:
                return clinic
        raise no_longer_listed()


FhirCall = Call[FhirAccount]

_SAMPLES = (
    ("dental", "Make-Believe Dental", "dentist", "210 Fable Avenue", 40.7448, -73.9867, Style.PLAIN),
    ("doctor", "Storybook Family Medicine", "doctor", "35 Notional Street", 40.7359, -73.9981, Style.OWNS_SLOTS),
    ("eyes", "Mirage Eye Care", "optometrist", "9 Fancy Lane", 40.7612, -73.9776, Style.PLAIN),
)


def sandbox_account(base_url: str) -> FhirAccount:
    clinics = (
        Clinic(
            name=name,
            kinds=(kind,),
            address=f"{street}, New York",
            latitude=latitude,
            longitude=longitude,
            timezone="America/New_York",
            phone=f"+1 212 555 012{number}",
            url=f"{base_url}/fhir/{path}",
            token=SecretStr("sandbox-token"),
            style=style,
            sparse=True,
        )
        for number, (path, name, kind, street, latitude, longitude, style) in enumerate(_SAMPLES, start=1)
    )
    return FhirAccount(mode=Mode.SANDBOX, clinics=tuple(clinics))
