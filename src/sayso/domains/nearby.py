"""Where to look for a business, which every kind of visit asks alike."""

from sayso.kit import PlaceField

NEAR = PlaceField(
    name="near",
    label="Near",
    question="Where should I look?",
    role="area",
    required=False,
    cues=("near", "in", "around", "close to"),
)
