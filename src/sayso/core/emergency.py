"""Words that may describe an emergency. A needless warning costs a line, so the list leans toward giving one."""

import re

_SIGNS = re.compile(
    r"\b(?:chest (?:pains?|is tight|tightness|hurts)|pain in (?:my|his|her|their) chest|heart attack|cardiac arrest"
    r"|(?:having|had|has) a (?:stroke|seizure)|seizing|(?:face|mouth) is drooping|slurr(?:ed|ing) (?:speech|words)"
    r"|(?:can ?not|can'?t|unable to|struggling to|hard to) breathe?"
    r"|(?:not|stopped|trouble|difficulty) breathing"
    r"|choking|anaphyla\w+|throat is (?:closing|swelling)|severe allergic|overdos\w+|poison(?:ed|ing)"
    r"|swallowed (?:bleach|poison|pills|a battery)"
    r"|unconscious|unresponsive|passed out|(?:has|just) collapsed|won'?t wake"
    r"|bleeding (?:heavily|badly|a lot|everywhere)|(?:heavy|severe|won'?t stop) bleeding"
    r"|bleeding (?:\w+ )?won'?t stop"
    r"|(?:coughing|vomiting|throwing) (?:up )?blood|(?:been|was|got) (?:shot|stabbed|hit by a)|in labou?r|waters? broke"
    r"|suicid\w+|kill (?:myself|himself|herself|me)|end my life|self.harm|drowning|electrocuted|head injury"
    r"|(?:is|are|'s) on fire|house fire|smell(?:s|ing)? (?:of |like )?gas|gas leak|carbon monoxide"
    r"|(?:being|been) attacked|breaking in|ambulance|emergency room|(?:medical|it'?s an|this is an) emergency"
    r"|a ?& ?e|(?-i:ER)|(?:call|dial) (?:911|999|112))\b|n't breathing\b",
    re.IGNORECASE,
)
NUMBERS = {"US": "911", "CA": "911", "MX": "911", "GB": "999", "IE": "112", "AU": "000", "NZ": "111"}


def is_described_in(text: str) -> bool:
    return bool(_SIGNS.search(text.replace("\u2019", "'")))
