"""The settings that the manual shows for each provider are ones that Sayso takes."""

import re
import tomllib
from pathlib import Path

from sayso.service.plugins import installed_adapters
from sayso.service.settings.loading import validated

DOCS = Path(__file__).parents[2] / "docs"


def test_every_provider_with_an_api_has_an_example_that_is_valid():
    adapters, shown = {adapter.name: adapter for adapter in installed_adapters()}, set()
    for page in (DOCS / "providers.md", *DOCS.glob("providers/*.md")):
        for example in re.findall(r"(?s)```toml\n(.*?)```", page.read_text(encoding="utf-8")):
            for name, table in tomllib.loads(example.replace("…", "x"))["providers"].items():
                validated(adapters[name].account, table, within=f"providers.{name}")
                shown.add(name)
    assert shown == {"uber", "lyft", "duffel", "fhir", "square", "wix", "liteapi", "calcom"}
