"""Opening pictures as a viewer shows them, within limits."""

import io
import warnings
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from cppkit.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 150_000_000
MAX_IMAGE_BYTES = 200 * 2**20
# Named one by one because Pillow would hand some other formats to outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
JPEG_QUALITY = 92

_TOO_LARGE = f"has more than the limit of {MAX_PIXELS // 10**6} million pixels"


@cache
def readable_formats() -> tuple[str, ...]:
    """What to give Pillow as `formats`: its own, and HEIF for the iPhone's HEIC photos."""
    from pi_heif import register_heif_opener

    register_heif_opener()
    return (*FORMATS, "HEIF")


def open_image(path: Path, max_side: int | None = None) -> "Image":
    """A picture file as upright 8-bit RGB, shrunk to `max_side` pixels if that is given."""
    import PIL.Image

    try:
        if path.stat().st_size > MAX_IMAGE_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_IMAGE_BYTES // 2**20} MB.")
        # Pillow warns about sizes that our own limit allows.
        with warnings.catch_warnings(action="ignore", category=PIL.Image.DecompressionBombWarning):
            file = PIL.Image.open(path, formats=readable_formats())
        with file:
            check_pixels(file.width, file.height, path)
            if max_side:
                file.draft(None, (max_side, max_side))  # a JPEG then decodes at a smaller scale
            image = as_seen(file)
    except PIL.Image.DecompressionBombError:
        raise InputError(f"{path} {_TOO_LARGE}.", "Scale it down.") from None
    except PIL.UnidentifiedImageError:
        hint = f"Save it as one of {', '.join(readable_formats())}."
        raise InputError(f"{path} is not a picture in a known format.", hint) from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read the picture {path}: {str(cause).strip()}.") from None
    if max_side:
        image.thumbnail((max_side, max_side))
    return image


def jpeg_bytes(path: Path, max_side: int) -> bytes:
    """The picture as a JPEG of at most `max_side` pixels a side, without its metadata."""
    buffer = io.BytesIO()
    open_image(path, max_side).save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def check_pixels(width: int, height: int, source: object) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{source} {_TOO_LARGE}.", "Scale it down.")


def as_seen(image: "Image") -> "Image":
    """Rotated by its EXIF tag, in sRGB, and on white where it is transparent."""
    import PIL.Image
    from PIL import ImageOps

    image = ImageOps.exif_transpose(image)
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = _eight_bit(image)
    if image.has_transparency_data:
        white = PIL.Image.new("RGBA", image.size, "white")
        image = PIL.Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    image = _in_srgb(image, profile) if profile else image.convert("RGB")
    image.info = {}
    return image


def _eight_bit(image: "Image") -> "Image":
    """Pillow's own conversion clips at 255, which turns a 16-bit picture white."""
    import numpy as np
    import PIL.Image

    white = 1.0 if image.mode == "F" else 65535
    levels = np.nan_to_num(np.asarray(image, dtype=np.float32)) * (255 / white)
    return PIL.Image.fromarray(levels.round().clip(0, 255).astype(np.uint8))


def _in_srgb(image: "Image", profile: bytes) -> "Image":
    from PIL import ImageCms

    try:
        target = ImageCms.createProfile("sRGB")
        converted = ImageCms.profileToProfile(image, io.BytesIO(profile), target, outputMode="RGB")
    except ImageCms.PyCMSError:
        converted = None  # viewers, too, pass over a profile that does not fit the picture
    return converted or image.convert("RGB")
