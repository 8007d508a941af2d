"""Tiny real videos whose every frame tells its number by its grey level."""

import os
from fractions import Fraction

import av
import numpy as np
from PIL import Image

OPTIONS = {
    "libx264": {"preset": "veryfast", "crf": "12"},
    "libx265": {"preset": "ultrafast", "crf": "12", "x265-params": "log-level=none:pools=none"},
    "libvpx-vp9": {"deadline": "realtime", "crf": "8", "b": "0"},
    "libsvtav1": {"preset": "12", "crf": "8", "svtav1-params": "lp=1"},
}


def write_clip(path, times=None, codec="libx264", rotation=0, aspect=None, **container_options):
    """A frame at each time: by default 40, five a second. Its top left corner is red."""
    times = times or [index / 5 for index in range(40)]
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=container_options) as container:
        stream = container.add_stream(codec, rate=5, options=OPTIONS[codec])
        stream.width, stream.height, stream.pix_fmt = 96, 64, "yuv420p"
        stream.codec_context.time_base = Fraction(1, 1000)
        stream.codec_context.gop_size = 8
        if rotation:
            stream.set_display_rotation(rotation)
        if aspect:
            stream.codec_context.sample_aspect_ratio = aspect
        for index, time in enumerate(times):
            pixels = np.full((64, 96, 3), 6 * index, np.uint8)
            pixels[:16, :16] = (255, 0, 0)
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            frame.pts, frame.time_base = round(time * 1000), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    if codec == "libsvtav1" and hasattr(os, "sched_setscheduler"):
        # Run by root, it leaves this thread at real-time priority, which starves all others.
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
    return path


def frame_number(path):
    with Image.open(path) as image:
        return round(image.convert("L").getpixel((image.width // 2, image.height // 2)) / 6)
