import socket

import pytest

from tests.loopback import Loopback
from tests.plugins.models.litellm_chat.talking import KEY


@pytest.fixture
def server():
    with Loopback() as running:
        yield running


@pytest.fixture(params=["openai", "gemini"])
def spec(request, server):
    return getattr(server, request.param)


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """Made-up keys and no back-off, and a test fails if it looks up any host but the loopback."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    monkeypatch.delenv("GOOGLE_API_KEY", raising=False)
    monkeypatch.setattr("cppkit_plugins.models.litellm_chat.client.BACKOFF", lambda state: 0)
    look_up, others = socket.getaddrinfo, []

    def loopback_only(host, *args, **options):
        if host != "127.0.0.1":
            others.append(host)
            raise socket.gaierror(host)
        return look_up(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    yield
    assert others == []
