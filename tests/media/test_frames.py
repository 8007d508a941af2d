from bisect import bisect_right
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image, ImageOps

from cppkit import Failure, InputError
from cppkit.media import duration, extract_frames, find_videos, picture, sample_frames
from tests.clips import frame_number, write_clip

STEADY = [index / 5 for index in range(40)]
UNEVEN = [0, 0.04, 0.08, 0.5, 0.6, 2.0, 2.04, 6.5, 6.6, 7.0, 7.04, 7.08, 11.0, 11.2, 11.4]
KINDS = [
    ("a.mp4", "libx264"),
    ("a.mp4", "libx265"),
    ("a.webm", "libvpx-vp9"),
    ("a.mkv", "libsvtav1"),
    ("a.ts", "libx264"),
]


def frames_at(video, times):
    return extract_frames({video: times})[video]


@pytest.mark.parametrize(("name", "codec"), KINDS)
@pytest.mark.parametrize(("times", "offset"), [(STEADY, 0), (UNEVEN, 0), (STEADY, 2)])
def test_each_time_gives_the_frame_shown_then(tmp_path, name, codec, times, offset):
    video = write_clip(tmp_path / name, [time + offset for time in times], codec)
    sought = [time + 0.01 for time in times[::2]]
    for time in sought:  # one at a time, so that each needs its own seek
        assert frame_number(picture(video, time)) == bisect_right(times, time) - 1
    in_one_pass = [times[-1], *times[:5], times[-2] - 0.02]
    numbers = [frame_number(frame) for frame in frames_at(video, in_one_pass)]
    assert numbers == [bisect_right(times, time) - 1 for time in in_one_pass]
    assert duration(video) == pytest.approx(times[-1] + 0.2, abs=0.21)


@pytest.mark.parametrize(("name", "codec"), KINDS)
def test_a_time_past_the_end_fails_alone(tmp_path, name, codec):
    video = write_clip(tmp_path / name, codec=codec)
    late, fine, never, negative = frames_at(video, [8.5, 7.8, 1e30, -1])
    assert frame_number(fine) == 39
    assert [late.kind, never.kind, negative.kind] == ["media"] * 3
    assert "has no frame at 8.5 s" in late.message
    with pytest.raises(InputError, match="no frame at 5000 s"):
        picture(video, 5000)


@pytest.mark.parametrize(("rotation", "corner"), [(90, (4, 91)), (-90, (59, 4)), (180, (91, 59))])
def test_a_rotated_video_is_upright(tmp_path, rotation, corner):
    image = Image.open(picture(write_clip(tmp_path / "a.mp4", rotation=rotation), 0))
    assert image.size == ((96, 64) if rotation == 180 else (64, 96))
    assert image.getpixel(corner)[0] > 200


def test_wide_pixels_are_made_square(tmp_path):
    video = write_clip(tmp_path / "a.mp4", aspect=Fraction(4, 3))
    assert Image.open(picture(video, 0)).size == (128, 64)


def test_a_video_is_opened_once_and_its_frames_are_cached_by_content(tmp_path, monkeypatch):
    video = write_clip(tmp_path / "a.mp4")
    copy = tmp_path / "copy.mp4"
    copy.write_bytes(video.read_bytes())
    opened, real_open = [], av.open
    monkeypatch.setattr(av, "open", lambda *a, **k: opened.append(a) or real_open(*a, **k))
    assert frames_at(video, [7, 1, 4, 1]) == frames_at(copy, [7, 1, 4, 1])
    assert len(opened) == 1


def test_broken_files_fail_and_the_others_go_on(tmp_path):
    good = write_clip(tmp_path / "good.mp4")
    (tmp_path / "cut.mp4").write_bytes(good.read_bytes()[:1500])
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile good.mp4\n")
    names = ["cut.mp4", "empty.mp4", "list.mp4", "absent.mp4"]
    found = extract_frames({tmp_path / name: [1] for name in [*names, "good.mp4"]})
    assert frame_number(found[good][0]) == 5
    for name in names:
        assert isinstance(found[tmp_path / name][0], Failure)
        assert name in found[tmp_path / name][0].message


def test_a_download_that_broke_off_has_only_its_first_frames(tmp_path):
    video = write_clip(tmp_path / "a.mp4", movflags="faststart")
    video.write_bytes(video.read_bytes()[:-400])
    early, late = frames_at(video, [0.2, 7.8])
    assert (frame_number(early), late.kind) == (1, "media")


def test_samples_lie_in_the_middle_of_equal_parts(tmp_path):
    video = write_clip(tmp_path / "a.mp4")
    assert [(t, frame_number(f)) for t, f in sample_frames(video, 2)] == [(2, 10), (6, 30)]
    assert [time for time, _ in sample_frames(video, 2, start=4, end=99)] == [5, 7]


def test_a_time_is_needed_for_a_video_and_refused_for_a_photo(tmp_path):
    with pytest.raises(InputError, match="--at SECONDS, from 0 to 8"):
        picture(write_clip(tmp_path / "a.mp4"), None)
    Image.new("RGB", (4, 4)).save(tmp_path / "a.png")
    with pytest.raises(InputError, match="Leave out --at"):
        picture(tmp_path / "a.png", 3)


def test_a_pillow_image_becomes_a_file():
    saved = Image.open(picture(Image.new("RGBA", (4, 4), (0, 0, 0, 0))))
    assert saved.getpixel((0, 0)) == (255, 255, 255)


def test_videos_are_found_in_subfolders_but_not_hidden_ones(tmp_path):
    for name in ["a.MOV", "sub/b.mp4", "._a.MOV", ".trash/c.mp4", "a.srt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_videos(tmp_path) == [tmp_path / "a.MOV", tmp_path / "sub/b.mp4"]


@pytest.mark.parametrize("kept", [0, 100])
def test_an_empty_or_short_cached_frame_is_extracted_again(tmp_path, kept):
    video = write_clip(tmp_path / "a.mp4", STEADY, "libx264")
    [frame] = frames_at(video, [0.5])
    whole = frame.read_bytes()
    frame.write_bytes(whole[:kept])
    assert frames_at(video, [0.5])[0].read_bytes() == whole


def remuxed(source, name, delay=0, damaged=(), sound=False, **display):
    """A copy with its picture delayed, some packets overwritten, a sound track, or a mirror."""
    with av.open(source) as old, av.open(source.with_name(name), "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        if display:
            stream.set_display_rotation(**display)
        if sound:
            track = new.add_stream("aac", rate=48_000, layout="mono")
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 144_000), "f"), "fltp", "mono")
            silence.sample_rate, silence.pts = 48_000, 0
            new.mux(track.encode(silence) + track.encode())
        for index, packet in enumerate(packet for packet in old.demux() if packet.size):
            if index in damaged:
                packet.update(b"\xff" * packet.size)
            shift = round(delay / packet.time_base)
            packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
            new.mux(packet)
    return source.with_name(name)


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
@pytest.mark.parametrize(("flip", "mirror"), [("hflip", ImageOps.mirror), ("vflip", ImageOps.flip)])
def test_a_mirrored_video_is_shown_mirrored(tmp_path, degrees, flip, mirror):
    plain = write_clip(tmp_path / "a.mp4", STEADY[:3])
    shown = Image.open(picture(remuxed(plain, "b.mp4", degrees=degrees, **{flip: True}), 0))
    expected = mirror(Image.open(picture(plain, 0)).rotate(degrees, expand=True))
    assert np.abs(np.asarray(shown, int) - np.asarray(expected, int)).mean() < 1


def test_damage_fails_only_the_frames_that_it_hides(tmp_path):
    plain = write_clip(tmp_path / "a.mp4")
    found = frames_at(remuxed(plain, "b.mp4", damaged=[3]), [0, 0.6, 2, 7])
    assert [frame_number(found[index]) for index in (0, 2, 3)] == [0, 10, 35]
    hidden, later = frames_at(remuxed(plain, "c.mp4", damaged=range(8, 24)), [4, 7])
    assert ("is damaged" in hidden.message, frame_number(later)) == (True, 35)
    hidden, later = frames_at(remuxed(plain, "d.mp4", damaged=[0]), [0.3, 2])
    assert ("is damaged" in hidden.message, frame_number(later)) == (True, 10)


@pytest.mark.parametrize("name", ["b.mp4", "b.mkv", "b.ts"])
@pytest.mark.parametrize("delay", [0, 1.6])
def test_time_counts_from_the_sound_where_the_picture_starts_later(tmp_path, name, delay):
    video = remuxed(write_clip(tmp_path / "a.mp4"), name, delay, sound=True)
    found = frames_at(video, [0, delay + 1.1, delay + 7.9])
    assert [frame_number(frame) for frame in found] == [0, 5, 39]
    assert duration(video) == pytest.approx(8 + delay, abs=0.05)


def test_a_stream_whose_frames_lie_far_apart_has_its_first_one(tmp_path):
    video = write_clip(tmp_path / "a.ts", [0, 0.05, *range(9, 30)])
    assert frame_number(picture(video, 0.01)) == 0


def test_only_the_frames_that_the_first_release_got_wrong_are_redone(tmp_path):
    plain = write_clip(tmp_path / "a.mp4")
    late = remuxed(plain, "b.mp4", 2, sound=True)
    frames = [picture(video, 3) for video in (plain, late)]
    for frame in frames:
        (frame.parent / ".checked").unlink()
        Image.new("L", (8, 8), 6 * 30).save(frame)
    extract_frames({plain: [1], late: [1]})
    assert [frame_number(frame) for frame in frames] == [30, 5]
