"""Clinics on FHIR R4. Each is connected on its own, and none says what a visit costs."""

from datetime import timedelta

from sayso.domains.appointment import APPOINTMENT
from sayso.kit import ActionClass, Adapter, Mutation
from sayso.providers.fhir import appointments, booking, cancelling, clinics, slots
from sayso.providers.shared.offers import afresh

FHIR = Adapter(
    name="fhir",
    title="The clinic",
    domain=APPOINTMENT,
    account=clinics.FhirAccount,
    sandbox=clinics.sandbox_account,
    mutations={
        "book": Mutation(
            search=slots.search,
            quote=slots.quote,
            send=booking.send,
            look_up=booking.look_up,
            action_class=ActionClass.REVERSIBLE,
            timeout=timedelta(seconds=45),  # up to three writes, with reads between
        ),
        "cancel": Mutation(
            search=cancelling.search,
            quote=afresh(cancelling.search),
            send=cancelling.send,
            look_up=cancelling.look_up,
            action_class=ActionClass.IRREVERSIBLE,
            lag=timedelta(minutes=1),
        ),
    },
    probe=slots.probe,
    track=appointments.track,
    phases=appointments.PHASES,
)
