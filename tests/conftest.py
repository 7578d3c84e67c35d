import os
from pathlib import Path

import pytest

from tests.rig import Rig

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(autouse=True)
def no_keys_or_settings_from_the_environment(monkeypatch):
    prefixes = ("SAYSO_", "ANTHROPIC_", "OPENAI_", "GEMINI_", "GOOGLE_API", "GROQ_", "MISTRAL_", "OLLAMA_", "UBER_")
    for name in list(os.environ):
        if name.startswith(prefixes):
            monkeypatch.delenv(name)


@pytest.fixture
def shared():
    """The folder of public test data beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the public test data in ../shared")
    return SHARED


@pytest.fixture
async def rig(tmp_path):
    """The application with a scripted model."""
    async with Rig(tmp_path / "home") as rig:
        yield rig


@pytest.fixture
async def basic(tmp_path):
    """The application with no model, so that the built-in reasoner answers."""
    async with Rig(tmp_path / "home", scripted=False) as rig:
        yield rig
