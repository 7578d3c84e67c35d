"""`url` points any provider at another address."""

import pytest

from sayso.providers import calcom, duffel, liteapi, lyft, square, uber, wix
from sayso.service.settings.loading import SettingsError, validated

pytestmark = pytest.mark.parametrize(
    "adapter",
    [uber.UBER, lyft.LYFT, duffel.FLIGHTS, square.SQUARE, wix.WIX, liteapi.LITEAPI, calcom.CALCOM],
    ids=lambda adapter: adapter.name,
)


def account_at(adapter, url):
    table = dict(adapter.sandbox("http://sandbox.invalid")) | {"url": url}
    return validated(adapter.account, table, within=f"providers.{adapter.name}")


def test_a_last_slash_makes_no_difference(adapter):
    assert account_at(adapter, "https://proxy.example/api/").url == "https://proxy.example/api"


def test_an_address_that_no_path_can_follow_is_named_at_start_and_not_quoted(adapter):
    for url in ("proxy.example:8900", "https://proxy.example?key=hush", "https://ana:hush@proxy.example", "http://a b"):
        with pytest.raises(SettingsError, match=rf"providers\.{adapter.name}\.url") as error:
            account_at(adapter, url)
        assert "hush" not in str(error.value)
