"""Why a yes did not count. It is apart from `replies`, so that the agent imports nothing that can confirm."""

from sayso.core.confirmation import Objection

_WHY_NOT = {
    Objection.EXPIRED: "That yes came too late, so it didn't count.",
    Objection.TOO_QUICK: "That yes came just as this card appeared, so it didn't count. Check it, then say yes again.",
    Objection.INTERRUPTED: "Other news came after this card, so that didn't count. Check it, then say yes.",
    Objection.NOT_OUTRIGHT: "I wasn't sure that you meant yes, so I did nothing. To confirm, say just: yes",
    Objection.NEEDS_PRESS: "A typed yes doesn't count for this card.",
    Objection.OVER_CAP: "Your spending or caps have changed since that card, so I sent nothing.",
    Objection.PROHIBITED: "A rule made since that card forbids it, so I sent nothing.",
    Objection.UNWARNED: "That yes didn't count, because there is something you should know first.",
    Objection.TERMS_CHANGED: "The terms changed as you confirmed, so I sent nothing.",
}
_SEE_IT_FIRST = "A yes counts only for the card in front of you, so that one didn't. Here is the card."


def why_not(objection: Objection) -> str:
    return _WHY_NOT.get(objection, _SEE_IT_FIRST)
