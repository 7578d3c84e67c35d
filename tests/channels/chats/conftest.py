import pytest

from tests.channels.chats.chatting import chatting


@pytest.fixture(params=["telegram", "whatsapp"])
async def chat(tmp_path, request):
    async with chatting(tmp_path, request.param) as chat:
        yield chat
