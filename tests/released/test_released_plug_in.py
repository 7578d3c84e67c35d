"""The example plug-in exactly as release 0.1.0 had it, which every later release must run."""

from sayso.checks import check_adapter
from tests.released.plug_in_0_1_0 import SUDS, VISITS
from tests.rig import Rig


def test_it_passes_the_checks():
    check_adapter(SUDS)
    assert VISITS


async def test_it_books_from_a_sentence(tmp_path):
    VISITS.clear()
    async with Rig(tmp_path, scripted=False, adapters=[SUDS]) as rig:
        ana = await rig.user()
        for words in ("Get Biscuit groomed on Saturday", "12", "yes"):
            await ana.say(words)
    assert [(it["dog"], it["kg"], it["day"]) for it in VISITS] == [("Biscuit", 12, "2026-06-13")]
