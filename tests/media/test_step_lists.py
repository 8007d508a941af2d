import pytest
from hypothesis import given
from hypothesis import strategies as st

from cppkit import InputError
from cppkit.media import find_step_list, parse_time, read_step_list, subtitles

STEPS = [(0, "Boil water"), (83, "Add salt & pasta")]
VTT = """WEBVTT - pasta
Kind: chapters

NOTE written from memory

first
00:00.000 --> 01:23.000 align:start
<v Cook>Boil
<b>water</b>

second
00:01:23.000 --> 00:02:00.000
Add salt &amp; pasta
"""
SRT = "1\n00:00:00,000 --> 00:01:23,000\nBoil water\n\n2\n00:01:23,000 --> 00:02:00,000\n"
SRT += "{\\an8}Add salt & pasta\n"


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    return [(step.start, step.text) for step in read_step_list(tmp_path / name)]


@pytest.mark.parametrize(
    "text", ["83.5", "83,5", "1:23.5", "00:01:23.500", "0:01:23,5", "83.5 s", "1m23.5s", " 83.50 "]
)
def test_times_as_people_type_them(text):
    assert parse_time(text) == 83.5


@pytest.mark.parametrize(
    "text", ["", "-1", "nan", "inf", "1:75", "1:2", "1.2.3", "0:01:23:12", "s"]
)
def test_what_is_no_time_is_refused(text):
    with pytest.raises(ValueError, match="is not a time"):
        parse_time(text)


@pytest.mark.parametrize("text", ["1,250.5", "1.250,5", "1\xa0250,5"])
def test_grouped_thousands_are_read_where_there_is_no_doubt(text):
    assert parse_time(text) == 1250.5


@given(st.integers(0, 10**7))
def test_a_clock_time_is_its_seconds(ms):
    clock = f"{ms // 3_600_000}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}.{ms % 1000:03}"
    assert parse_time(clock) == ms / 1000


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.vtt", VTT),
        ("a.srt", SRT),
        ("a.srt", "\ufeff" + SRT.replace("\n", "\r\n")),
        ("a.srt", SRT.replace("\n\n", "\n")),
        ("a.srt", SRT.replace("\n", "\n\n")),
        ("a.txt", "0:00 Boil water\n1:23 Add salt & pasta"),
        ("a.txt", "My pasta!\n\nChapters:\n(00:00) - Boil water\n[1:23] Add salt & pasta\n\nBye"),
        ("a.txt", "⏱ 0:00 Boil water\n⏱ 1:23 Add salt & pasta"),
        ("a.txt", "Step 1: 0:00 --> 0:02 Boil water\nStep 2: 1:23 Add salt & pasta"),
        ("a.txt", "1. Boil water - 0:00\n2. Add salt & pasta: 1:23\n"),
        ("a.txt", "• 1:23-2:00\tAdd salt & pasta\n• 0:00 - 1:23 | Boil water\n"),
    ],
)
def test_every_form_gives_the_same_steps(tmp_path, name, text):
    assert read(tmp_path, name, text) == STEPS


def test_a_plain_list_has_no_times_and_other_lines_are_named(tmp_path, caplog):
    steps = read(tmp_path, "a.txt", "Cleaning\n1. Dilute it 1:10\n2) Add 1.5 cups\n\nDone!")
    assert steps == [(None, "Dilute it 1:10"), (None, "Add 1.5 cups")]
    assert "line 1 ('Cleaning'), line 5 ('Done!')" in caplog.text


def test_items_may_be_wrapped_or_lack_their_space(tmp_path):
    steps = read(tmp_path, "a.txt", "1.Boil the\n   water\n2.Add:\n  - tea\n3. Pour")
    assert [text for _, text in steps] == ["Boil the water", "Add: - tea", "Pour"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.srt", SRT.replace("23,000 -->", "23,000 ->"), "line 6: these times"),
        ("a.srt", SRT.replace("00:02:00", "00:01:00"), "line 6: this cue ends before"),
        ("a.srt", "Boil\nDrain it\n", "line 1: this text has no times"),
        ("a.txt", "0:00 Boil\nSalt\n1:23 Drain", "line 2: .* has no time"),
        ("a.txt", "0:00 Boil\n1:23 Drain\nServe", "line 3: .* has no time"),
        ("a.txt", "0:00 Boil\n1:83 Drain", "line 2: '1:83' is not a time"),
        ("a.txt", "Boil\nAdd these:\n- tea\n- honey\nStir\nServe", "line 5: .* no bullet"),
        ("a.txt", "Put on gloves\nFill it\n1:10 bleach goes in", "line 2: .* no time"),
        ("a.txt", "1. Boil the\nwater\n2. Pour", "line 2: .* no number"),
        ("a.txt", "\n", "has no steps"),
        ("a.txt", "Stir\n" * 501, "limit is 500"),
    ],
)
def test_faults_are_named_with_their_line(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, name, text)


def test_step_lists_and_subtitles_are_told_apart_by_name(tmp_path):
    video = tmp_path / "a [1].mp4"
    (tmp_path / "a [1].en.srt").write_text(SRT)
    assert (find_step_list(video), len(subtitles(video))) == (None, 2)
    (tmp_path / "a [1].vtt").write_text(SRT)
    assert find_step_list(video).name == "a [1].vtt"
    assert find_step_list(video, cues=False) is None
    (tmp_path / "a [1].txt").write_text(SRT)
    with pytest.raises(InputError, match="Both"):
        find_step_list(video)
    (tmp_path / "a [1].chapters.vtt").write_text(SRT)
    assert find_step_list(video).name == "a [1].chapters.vtt"
