import base64

import pytest

from cppkit import Clip
from cppkit.chat import ask
from tests.loopback import FILE_URI, Fault, Raw
from tests.plugins.models.litellm_chat.talking import chat, request

FILM = b"the bytes of a film"


@pytest.fixture
def film(tmp_path):
    (tmp_path / "film.webm").write_bytes(FILM)
    return tmp_path / "film.webm"


@pytest.fixture
def large(film, monkeypatch):
    monkeypatch.setattr("cppkit_plugins.models.litellm_chat.content.INLINE_BYTES", 5)
    return film


def test_a_small_video_goes_inline_with_its_cut(server, film):
    chat(server.gemini()).complete([request(Clip(path=film, start=0, end=42.5), "What?")])
    [video] = server.calls[0].videos
    assert base64.b64decode(video["inline_data"]["data"]) == FILM
    assert video["inline_data"]["mime_type"] == "video/webm"
    assert video["video_metadata"] == {"startOffset": "0.0s", "endOffset": "42.5s"}
    assert server.uploads == []


def test_a_large_video_is_uploaded_once_awaited_and_deleted(server, large):
    polls = []

    def answer(call):
        polls.append(server.uploads[0].polls)
        return Fault.SERVER_ERROR if len(polls) == 1 else "Eggs"

    server.answer = answer
    assert chat(server.gemini()).complete([request(Clip(path=large), "What?")])[0].text == "Eggs"
    [upload] = server.uploads
    assert (upload.data, upload.deleted) == (FILM, True)
    assert polls[0] == 2  # the first poll found it still processing
    assert server.calls[1].videos[0]["file_data"]["file_uri"] == f"{FILE_URI}0"


@pytest.mark.parametrize("last", ["3", "many", Fault.FILTERED])
def test_asking_again_does_not_upload_again(server, large, last):
    server.answer = [Fault.CUT_OFF, "three", Fault.EMPTY, last]
    asked = [request(Clip(path=large), "How many?")]
    ask(chat(server.gemini()), asked, lambda _, reply: int(reply.text), attempts=4)
    assert len(server.calls) == 4
    assert [upload.deleted for upload in server.uploads] == [True]


def test_a_video_that_cannot_be_processed_is_not_asked_about(server, large):
    server.file_states = ["FAILED"]
    assert chat(server.gemini()).complete([request(Clip(path=large), "What?")])[0].kind == "media"
    assert (server.calls, server.uploads[0].deleted) == ([], True)


def test_a_video_past_the_limit_is_refused(server, film, monkeypatch):
    monkeypatch.setattr("cppkit_plugins.models.litellm_chat.content.MAX_VIDEO_BYTES", 5)
    [failure] = chat(server.gemini()).complete([request(Clip(path=film), "What?")])
    assert "larger than the limit" in failure.message


@pytest.mark.parametrize("url", ["https://youtu.be/-a_B", "http://www.youtube.com/embed/-a_B?t=3"])
def test_a_youtube_address_is_passed_on(server, url):
    chat(server.gemini()).complete([request(Clip(url=url, start=3), "What?")])
    [video] = server.calls[0].videos
    assert video["file_data"]["file_uri"] == "https://www.youtube.com/watch?v=-a_B"
    assert video["video_metadata"] == {"startOffset": "3.0s"}


def test_any_other_address_is_not_downloaded(server):
    [failure] = chat(server.gemini()).complete([request(Clip(url=f"{server.url}/film.mp4"))])
    assert "not a YouTube address" in failure.message


@pytest.mark.parametrize(
    ("status", "message"),
    [(403, "The caller does not have permission"), (404, "Requested entity was not found.")],
)
def test_videos_that_have_left_youtube_do_not_stop_the_run(server, status, message):
    gone = Raw(status, {"error": {"code": status, "message": message}})
    server.answer = lambda call: gone if "What?" in call.text else "OK"
    requests = [request(Clip(url=f"https://youtu.be/{n}"), "What?") for n in range(20)]
    assert {failure.kind for failure in chat(server.gemini()).complete(requests)} == {"provider"}


def test_gpt_is_never_sent_a_video(server, film):
    [failure] = chat(server.openai()).complete([request(Clip(path=film), "What?")])
    assert (failure.kind, server.calls) == ("media", [])
