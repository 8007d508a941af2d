import numpy as np
import pytest

from cppkit import Failure, Step, Video
from cppkit.media import read_sound, transcript
from cppkit.testing import FakeTranscriber
from tests.clips import write_clip
from tests.sounds import noise, silence, write_sounding

HEARD = FakeTranscriber(sentences=[Step(text="heard", start=1, end=2)])
CUE = "1\n00:00:02,000 --> 00:00:03,000\nwritten"


class Deaf(FakeTranscriber):
    def transcribe(self, videos):
        return [Failure(message="The model is missing.")]


@pytest.fixture
def video(tmp_path):
    return Video(id="a", task="", media=write_sounding(tmp_path / "a.mp4", noise(4)))


def told(video, transcriber=HEARD):
    found = transcript(video, transcriber)
    return [each.text for each in found.sentences], found.source


def test_subtitles_win_over_listening_and_keep_their_language(video):
    assert told(video) == (["heard"], "speech")
    video.media.with_suffix(".de.srt").write_text(CUE)
    assert told(video) == (["written"], "subtitles")
    assert transcript(video, HEARD).language == "de"


def test_unreadable_subtitles_are_passed_over_with_a_warning(video, caplog):
    video.media.with_suffix(".srt").write_text(CUE, "utf-16")
    assert told(video) == (["heard"], "speech")
    assert "UTF-8" in caplog.text


def test_a_video_without_a_sound_track_is_not_listened_to(tmp_path):
    assert told(Video(id="a", task="", media=write_clip(tmp_path / "a.mp4")))[0] == []


def test_a_transcript_without_times_serves_when_nothing_is_heard(video, caplog):
    video.media.with_suffix(".transcript.txt").write_text("Boil it. Then pour it.")
    assert told(video)[0] == ["heard"]
    first, second = transcript(video, Deaf()).sentences
    assert (first.text, second.text) == ("Boil it.", "Then pour it.")
    assert first.start == 0 < second.start < second.end <= 4.2
    assert "The model is missing" in caplog.text


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "aac"), ("a.mkv", "flac")])
@pytest.mark.parametrize("delay", [0, 3])
def test_sound_keeps_its_place_in_the_video(tmp_path, name, codec, delay):
    path = write_sounding(tmp_path / name, silence(1), noise(2), codec=codec, delay=delay)
    sound = np.concatenate(list(read_sound(path, 16_000)))
    assert np.argmax(abs(sound) > 0.05) / 16_000 == pytest.approx(delay + 1, abs=0.1)


def test_a_file_that_is_cut_off_gives_the_sound_before_the_cut(tmp_path):
    path = write_sounding(tmp_path / "a.mkv", noise(20), codec="flac")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert 5 < sum(map(len, read_sound(path, 16_000))) / 16_000 < 15
