import pytest

from cppkit import InputError
from cppkit.server.access import token_for
from cppkit.testing import FakePlanner
from tests.server.serving import post, running


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv("CPPKIT_TOKEN", raising=False)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "kitchen.example"])
def test_only_loopback_needs_no_token(host, monkeypatch):
    assert [token_for(name) for name in ("127.0.0.1", "::1", "localhost")] == [None] * 3
    monkeypatch.setenv("CPPKIT_TOKEN", " ")
    with pytest.raises(InputError, match="CPPKIT_TOKEN"):
        token_for(host)
    monkeypatch.setenv("CPPKIT_TOKEN", "sesame\r\n")
    assert token_for(host) == "sesame"


def test_a_token_that_no_browser_could_send_is_refused_unspoken(monkeypatch):
    monkeypatch.setenv("CPPKIT_TOKEN", "sésame")
    with pytest.raises(InputError, match="ASCII") as refusal:
        token_for("127.0.0.1")
    assert "sésame" not in str(refusal.value)


def test_another_sites_page_cannot_use_it():
    with running(FakePlanner()) as client:
        own, port = client.service.url, client.base_url.port
        for headers in [{"Origin": own}, {"Host": f"localhost:{port}"}, {"Host": f"[::1]:{port}"}]:
            assert post(client, headers=headers).status_code == 200
        for headers in [
            {"Origin": "https://other.example"},
            {"Origin": "null"},
            {"Origin": f"{own}1"},
            {"Host": "localhost.other.example"},
            {"Host": f"other.example:{port}", "Origin": f"http://other.example:{port}"},
        ]:
            preflight = client.options("/v1/plan", headers=headers)
            answers = [post(client, headers=headers), client.get("/", headers=headers), preflight]
            assert [answer.status_code for answer in answers] == [403] * 3
            assert "access-control-allow-origin" not in preflight.headers
        assert client.get("/").headers["content-security-policy"] == "frame-ancestors 'none'"


def test_with_a_token_the_api_needs_it_under_any_name(monkeypatch):
    monkeypatch.setenv("CPPKIT_TOKEN", "sesame")
    right = {"Authorization": "bearer sesame", "Host": "kitchen.example"}
    with running(FakePlanner()) as client:
        for wrong in [b"", b"Bearer", b"Bearer sesam", b"Basic sesame", b"Bearer s\xe9same"]:
            response = post(client, headers={"Authorization": wrong})
            assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")
        assert client.get("/v1/tasks").status_code == 401
        assert post(client, headers=right | {"Origin": "https://kitchen.example"}).is_success
        assert post(client, headers=right | {"Origin": "https://other.example"}).status_code == 403
        for path in ["/", "/health", "/openapi.json"]:
            assert (client.get(path).status_code, "sesame" in client.get(path).text) == (200, False)
