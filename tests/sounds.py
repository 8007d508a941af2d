"""Videos with sound: synthesized speech, music and noise."""

import io
import shutil
import subprocess
import wave

import av
import numpy as np
import pytest

RATE = 22_050  # espeak-ng's


def spoken(text, voice="en-us"):
    if not shutil.which("espeak-ng"):
        pytest.skip("install espeak-ng, which speaks the tests' narration")
    command = ["espeak-ng", "-v", voice, "-s", "140", "--stdout", text]
    with wave.open(io.BytesIO(subprocess.check_output(command))) as file:
        return np.frombuffer(file.readframes(file.getnframes()), np.int16) / 2**15


def silence(seconds):
    return np.zeros(round(seconds * RATE))


def noise(seconds):
    return np.random.default_rng(0).normal(0, 0.1, round(seconds * RATE))


def music(seconds):
    """Plucked chords under a tune with vibrato, and a drum."""
    time, chance = np.arange(RATE // 2) / RATE, np.random.default_rng(0)

    def note(pitch, vibrato=0):
        phase = 2 * np.pi * 220 * 2 ** (pitch / 12) * time + vibrato * np.sin(35 * time)
        return sum(np.sin(n * phase) / n for n in range(1, 7)) * np.exp(-4 * time)

    beats = [
        sum(note(root + interval) for interval in (-12, 0, 4, 7))
        + 2 * note(12 + root + chance.choice([0, 2, 4, 7, 9]), vibrato=2)
        + 2 * chance.normal(size=len(time)) * np.exp(-40 * time)
        for beat in range(2 * seconds)
        for root in [(0, 5, 7, 0)[beat // 4 % 4]]
    ]
    return 0.06 * np.concatenate(beats)


def write_sounding(path, *parts, codec="aac", delay=0):
    """A still picture, and the parts one after another from `delay` seconds on."""
    sound = np.concatenate(parts).astype(np.float32)
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        picture = container.add_stream("mpeg4", rate=1, width=32, height=32)
        track = container.add_stream(codec, rate=RATE, layout="mono")
        for _ in range(round(delay + len(sound) / RATE)):
            frame = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
            container.mux(picture.encode(frame))
        frame = av.AudioFrame.from_ndarray(sound[None], format="fltp", layout="mono")
        frame.rate, frame.pts = RATE, round(delay * RATE)
        container.mux(track.encode(frame) + track.encode() + picture.encode())
    return path
