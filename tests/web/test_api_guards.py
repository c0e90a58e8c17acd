import os
import socket
import time

import pytest
from fastapi.testclient import TestClient

from modulo7.errors import Modulo7Error, UsageError
from modulo7.web import engraving
from modulo7.web.app import create_app
from modulo7.web.contained import Contained
from modulo7.web.errors import UnavailableError
from modulo7.web.guard import Access
from modulo7.web.server import listen

TOKEN = "a-long-token"


def client_of(library, **access):
    return TestClient(create_app(library, Access(**access)), base_url="http://localhost")


@pytest.mark.parametrize(
    ("access", "host", "status"),
    [
        ({}, "localhost:7777", 200),
        ({}, "[::1]:7777", 200),
        ({}, "localhost.example", 400),
        ({}, "192.0.2.1", 400),
        ({"public": True}, "192.0.2.1", 200),
        ({"public": True}, "music.example", 400),
        ({"names": ("music.example",)}, "Music.example", 200),
    ],
)
def test_host_headers(tunes, access, host, status):
    response = client_of(tunes, **access).get("/", headers={"host": host})
    assert response.status_code == status
    assert response.headers["content-security-policy"].startswith("default-src 'self';")
    assert response.headers["x-content-type-options"] == "nosniff"


def test_other_sites_cannot_post(tunes):
    for headers in ({"origin": "http://music.example"}, {"origin": "null"}, {"sec-fetch-site": "cross-site"}):
        assert client_of(tunes).post("/api/melody?name=a.abc", headers=headers).status_code == 403


def test_a_token_becomes_a_cookie(tunes):
    client = client_of(tunes, token=TOKEN)
    assert client.get("/api/about?token=wrong").status_code == 401
    assert client.get("/api/find", headers={"authorization": f"Bearer {TOKEN}"}).status_code == 200
    response = client.get(f"/?token={TOKEN}&q=star", follow_redirects=False)
    assert response.headers["location"] == "/?q=star"
    assert "HttpOnly" in response.headers["set-cookie"]
    assert client.get("/api/find").status_code == 200


def test_a_public_server_hides_its_folders(tunes, tunes_folder):
    client, song = client_of(tunes, public=True), tunes.search("twinkle")[0].id
    for address in ("find", f"songs/{song}"):
        text = client.get(f"/api/{address}").text
        assert "book.abc" in text
        assert str(tunes_folder) not in text
    for address in ("sql?q=select * group by path", "find?q=path:tmp", "search?q=a&where=path like '/t%25'"):
        assert client.get(f"/api/{address}").status_code == 400


def test_listening():
    with pytest.raises(UsageError, match="--public"):
        listen("0.0.0.0", 0, Access())
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(Modulo7Error, match="is in use"):
        listen(*taken.getsockname(), Access())


def test_the_server_survives_its_engraver(tunes, monkeypatch):
    address = f"/api/songs/{tunes.search('twinkle')[0].id}/score.svg"
    with client_of(tunes) as client:
        with monkeypatch.context() as patch:
            patch.setattr(engraving, "engrave", lambda _: os.abort())
            assert "crashed" in client.get(address).json()["error"]
        assert client.get(address).status_code == 200


def test_a_worker_that_hangs_is_ended():
    with pytest.raises(UnavailableError, match="over the limit"):
        Contained("Sleeping", 0.2).run(time.sleep, 60)
