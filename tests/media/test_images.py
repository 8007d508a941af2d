import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms

from cppkit import InputError
from cppkit.media import jpeg_bytes, open_image


def saved(tmp_path, image, name, **options):
    image.save(tmp_path / name, **options)
    return tmp_path / name


def test_a_photo_is_turned_by_its_exif_tag_and_sent_without_it(tmp_path):
    image = Image.new("RGB", (400, 200))
    image.paste("red", (0, 0, 100, 100))
    exif = Image.Exif()
    exif[0x0112] = 6  # shown turned clockwise
    path = saved(tmp_path, image, "a.jpg", exif=exif)
    seen = open_image(path)
    assert seen.size == (200, 400)
    assert seen.getpixel((190, 10))[0] > 200
    sent = Image.open(io.BytesIO(jpeg_bytes(path, 100)))
    assert (sent.size, dict(sent.getexif())) == ((50, 100), {})


@pytest.mark.parametrize(
    ("image", "name", "options", "colour"),
    [
        (Image.new("RGBA", (8, 8), (0, 0, 0, 0)), "a.png", {}, (255, 255, 255)),
        (Image.new("LA", (8, 8), (0, 128)), "a.png", {}, (127, 127, 127)),
        (Image.new("P", (8, 8), 0), "a.gif", {"transparency": 0}, (255, 255, 255)),
        (Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "a.jpg", {}, (255, 0, 0)),
        (Image.fromarray(np.full((8, 8), 0x4040, np.uint16)), "a.png", {}, (64, 64, 64)),
        (Image.new("F", (8, 8), 0.25), "a.tif", {}, (64, 64, 64)),
        (Image.new("RGB", (8, 8), "blue"), "a.png", {"icc_profile": b"broken"}, (0, 0, 255)),
    ],
)
def test_colours_are_those_that_a_viewer_shows(tmp_path, image, name, options, colour):
    seen = open_image(saved(tmp_path, image, name, **options))
    assert seen.mode == "RGB"
    assert seen.getpixel((4, 4)) == pytest.approx(colour, abs=2)


def test_a_colour_profile_is_applied(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    path = saved(tmp_path, Image.new("RGB", (8, 8), "red"), "a.png", icc_profile=swapped)
    assert open_image(path).getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=2)


@pytest.mark.parametrize("side", [12_500, 60_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    path = saved(tmp_path, Image.new("L", (1, 1)), "a.png")
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with pytest.raises(InputError, match="150 million pixels"):
        open_image(path)


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "a.jpg").open("wb") as file:
        file.truncate(201 * 2**20)
    with pytest.raises(InputError, match="limit of 200 MB"):
        open_image(tmp_path / "a.jpg")


def test_broken_pictures_are_named(tmp_path):
    path = saved(tmp_path, Image.effect_noise((64, 64), 50), "cut.jpg")
    path.write_bytes(path.read_bytes()[:900])
    (tmp_path / "text.jpg").write_text("hello")
    for name in ["cut.jpg", "text.jpg", "absent.jpg"]:
        with pytest.raises(InputError, match=name):
            open_image(tmp_path / name)


def test_an_iphone_s_photo_is_turned_once_and_a_cut_one_is_named(tmp_path):
    photo = Path(__file__).with_name("portrait.heic")  # stored on its side, red at the top left
    seen = open_image(photo)
    assert seen.size == (64, 128)
    assert seen.getpixel((56, 8)) == pytest.approx((255, 0, 0), abs=12)
    (tmp_path / "cut.heic").write_bytes(photo.read_bytes()[:-30])
    with pytest.raises(InputError, match=r"cut\.heic"):
        open_image(tmp_path / "cut.heic")
