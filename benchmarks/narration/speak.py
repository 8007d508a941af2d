"""Makes a video of each script, spoken by Piper's voices over a hum, without subtitles.

    pip install piper-tts && python benchmarks/narration/speak.py FOLDER

It also writes FOLDER/truth.jsonl. The picture is a moving bar, which tells nothing.
"""

import argparse
import tomllib
from itertools import cycle
from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

from cppkit import Step, Video

VOICES = [
    "en/en_US/john/medium/en_US-john-medium",
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
]
RATE = 22_050


def voice(name):
    files = (hf_hub_download("rhasspy/piper-voices", name + end) for end in (".onnx", ".onnx.json"))
    return PiperVoice.load(*files)


def spoken(lines, speaker):
    sound, steps = np.zeros(RATE // 2, np.float32), []
    for step, said, pause in lines:
        start = len(sound) / RATE
        for sentence in speaker.synthesize(said, SynthesisConfig(noise_scale=0, noise_w_scale=0)):
            sound = np.concatenate([sound, sentence.audio_float_array, np.zeros(RATE // 4)])
        sound = np.concatenate([sound, np.zeros(round(pause * RATE))])
        steps += [Step(text=step, start=start, end=len(sound) / RATE)] * bool(step)
    hum = np.sin(np.arange(len(sound)) * 0.03) + np.random.default_rng(0).normal(size=len(sound))
    return (0.7 * sound + 0.005 * hum).astype(np.float32), steps


def write(path, sound):
    with av.open(str(path), "w") as container:
        picture = container.add_stream("libx264", rate=2, width=320, height=180)
        track = container.add_stream("aac", rate=RATE, layout="mono")
        for index in range(2 * len(sound) // RATE):
            pixels = np.zeros((180, 320, 3), np.uint8)
            pixels[:, index % 300 : index % 300 + 20] = 200
            container.mux(picture.encode(av.VideoFrame.from_ndarray(pixels)))
        frame = av.AudioFrame.from_ndarray(sound[None], format="fltp", layout="mono")
        frame.rate = RATE
        container.mux(track.encode(frame) + track.encode() + picture.encode())


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["development", "held-out"], default="held-out")
    arguments = parser.parse_args()
    scripts = tomllib.loads(Path(__file__).with_name("scripts.toml").read_text("utf-8"))
    arguments.folder.mkdir(parents=True, exist_ok=True)
    truth = []
    for number, (script, speaker) in enumerate(
        zip(scripts[arguments.part], cycle(map(voice, VOICES))), 1
    ):
        sound, steps = spoken(script["lines"], speaker)
        write(arguments.folder / (name := f"clip{number}.mp4"), sound)
        steps.insert(len(steps) // 2, Step(text=script["unshown"]))
        truth.append(Video(id=name, task=script["task"], steps=steps).model_dump_json())
    (arguments.folder / "truth.jsonl").write_text("\n".join(truth), "utf-8")


if __name__ == "__main__":
    main()
