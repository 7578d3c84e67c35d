"""Each user's own account at a provider."""

import base64
import hashlib
import json
import re
from urllib.parse import parse_qs, urlsplit

import httpx2
import pytest
from pydantic import SecretStr

from sayso.kit import UserGrant
from tests.providers.doing import editing, recording
from tests.rig import ride
from tests.scaffold.booking import book, browser, configured

TO_THE_AIRPORT = ride(pickup="12 Elm Street", dropoff="JFK", provider="lyft")


@pytest.fixture
async def served(tmp_path):
    async with configured(tmp_path, public_url="https://sayso.example") as rig:
        yield rig


async def sign_in(rig, invitation):
    """Where the provider sends the browser back to."""
    async with httpx2.AsyncClient(transport=rig.network.direct) as visitor:
        back = (await visitor.get(invitation.text.split()[-1])).headers["location"]
    assert back.startswith("https://sayso.example/link/lyft?")
    return back


def code_on(page):
    return re.search(r"/link \w+", page.text)[0]


async def test_an_account_is_linked_from_the_chat_and_the_request_carries_on(served):
    ana = await served.user(sample=False)
    setback = await ana.say("a lyft", TO_THE_AIRPORT)
    page = await browser(served).get(await sign_in(served, await ana.press(setback.actions[0])))
    card = await ana.say(code_on(page))
    await ana.press(card.actions[0])
    assert [write["provider"] for write in await served.bookings()] == ["lyft"]


async def test_a_state_works_once_and_only_while_fresh(served):
    ana = await served.user(sample=False)
    back = await sign_in(served, await ana.say("/link lyft"))
    forged = re.sub(r"state=\w+", "state=guess", back)
    assert [(await browser(served).get(url)).status_code for url in (forged, back, back)] == [400, 200, 400]
    late = await sign_in(served, await ana.say("/link lyft"))
    await served.wait(minutes=11)
    assert (await browser(served).get(late)).status_code == 400
    assert (await browser(served).get(f"{urlsplit(back).path}?error=access_denied")).status_code == 400


async def test_a_forwarded_link_ties_up_nobodys_account(served):
    ana, ben = await served.user(sample=False), await served.user("ben", sample=False)
    page = await browser(served).get(await sign_in(served, await ben.say("/link lyft")))
    stolen, invented = await ana.say(code_on(page)), await ana.say("/link ABCDEFGH")
    assert (stolen.kind, stolen.text) == ("error", invented.text)
    assert ana.facts("account.linked") + ben.facts("account.linked") == []


async def test_tokens_are_refreshed_and_are_nowhere_in_the_clear(rig, ana):
    tokens = set()

    async def listen(request, forward):
        tokens.add(request.headers.get("authorization", "").partition("Bearer ")[2])
        return await forward(request)

    rig.network.meddle = listen
    await rig.wait(hours=3)
    await rig.restart()
    await ana.say("/sample")
    await book(ana, provider="lyft")
    files = b"".join(path.read_bytes() for path in rig.settings.home.iterdir())
    assert len(tokens - {""}) == 2
    assert "/v1/rides" in ana.log_text and b"lyft" in files
    assert not any(token in ana.log_text or token.encode() in files for token in tokens - {""})


async def test_a_revoked_grant_sends_nothing_and_offers_to_link_again(rig, ana):
    await ana.say("a lyft", ride(dropoff="home", provider="lyft"))
    await rig.arm("revoked-link")
    setback = await ana.say("yes")
    assert (setback.actions[0].label, await rig.writes()) == ("Link my Lyft account", [])
    assert (await ana.say("1")).kind == "proposal"


async def test_unlinking_drops_the_tokens(rig, ana):
    card = await ana.say("a lyft", ride(dropoff="home", provider="lyft"))
    await ana.say("/unlink Lyft")
    assert "link your account" in (await ana.press(card.actions[0])).text
    assert await rig.writes() == []


async def test_a_fallback_that_needs_an_account_says_so(rig):
    ana = await rig.user(sample=False)
    await rig.arm("outage", provider="uber")
    me = "Ana Silva, +1 212 555 0123"
    setback = await ana.say(f"go, for {me}", ride(pickup="12 Elm Street", dropoff="JFK", rider=me))
    assert ("turned to Lyft" in setback.text, setback.actions[0].label) == (True, "Link my Lyft account")


def test_the_challenge_is_that_of_rfc_7636s_example_unless_pkce_is_turned_off():
    def challenge(**options):
        grant = UserGrant("https://a.example/token", "id", SecretStr("s"), authorize_url="https://a.example", **options)
        query = parse_qs(urlsplit(grant.invitation("s", "r", "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk")).query)
        return query.get("code_challenge"), query.get("code_challenge_method")

    assert challenge() == (["E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"], ["S256"])
    assert challenge(pkce=False) == (None, None)


async def test_a_code_is_redeemed_with_the_verifier_of_its_own_sign_in_which_is_never_logged(served):
    ana = await served.user(sample=False)
    first, second = await ana.say("/link lyft"), await ana.say("/link lyft")
    page, sent = await browser(served).get(await sign_in(served, first)), recording(served)
    assert "is linked" in (await ana.say(code_on(page))).text
    verifier = json.loads(sent[0].content)["code_verifier"]
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
    assert re.fullmatch(r"[\w.~-]{43,128}", verifier)
    assert (challenge in first.text, challenge in second.text, verifier in ana.log_text) == (True, False, False)


@pytest.mark.parametrize("provider", ["uber", "lyft"])
@pytest.mark.parametrize("life", [{}, {"expires_in": None}, {"expires_in": "3599"}, {"expires_in": 30}])
async def test_a_token_needs_no_stated_life_and_is_renewed_once_it_is_refused(rig, provider, life):
    def with_that_life(answer):
        del answer["expires_in"]
        answer.update(life)

    editing(rig, "POST", "/token", with_that_life)
    ana = await rig.user()
    await book(ana, provider=provider)
    await rig.wait(hours=2)  # the provider's own token lapses meanwhile, at Lyft
    await ana.say("/sample")
    await book(ana, provider=provider)
    assert [write["provider"] for write in await rig.bookings()] == [provider] * 2
