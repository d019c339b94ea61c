"""Images that a log holds. They are decoded from it, and an address is never fetched."""

import binascii
import re
from base64 import b64decode, b64encode
from contextlib import suppress
from io import BytesIO
from math import prod

import numpy as np
from markupsafe import Markup
from PIL import Image

from envcore.ui.shared.markup import tag

MOST_PIXELS = 25_000_000
# Not SVG, which can hold scripts and addresses.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_ENCODED = re.compile(r"(?:data:[\w/+.-]*;base64,)?(?=iVBORw0KGg|/9j/|R0lGOD|UklGR)")
# Anything smaller is a grid of codes.
_LEAST_SIDE, _LEAST_GREY_SIDE = 8, 33
_CHANNELS = (1, 3, 4)
_SMALL = 240


def picture(found: object, shape: object = None) -> Markup | None:
    """Of base64 text or an array of pixels, which is flat if it has a `shape`."""
    if isinstance(found, str):
        return _encoded(found)
    return _pixels(found, shape) if isinstance(found, list) and len(found) > 2 else None


def _encoded(text: str) -> Markup | None:
    if start := _ENCODED.match(text):
        with suppress(binascii.Error, ValueError, OSError, Image.DecompressionBombError):
            content = b64decode(text[start.end() :])
            return _shown(Image.open(BytesIO(content), formats=_FORMATS), content)
    return None


def _pixels(values: list[object], shape: object) -> Markup | None:
    sides = shape if isinstance(shape, list) and all(type(n) is int for n in shape) else None
    if not (sides or isinstance(values[0], list)):
        return None
    try:
        pixels = np.array(values)
        pixels = pixels.reshape(sides) if sides and prod(sides) == pixels.size else pixels
    except ValueError:
        return None
    if pixels.ndim == 3 and pixels.shape[2] not in _CHANNELS:
        pixels = np.moveaxis(pixels, 0, 2)
    is_colour = pixels.ndim == 3 and pixels.shape[2] in _CHANNELS
    if not (is_colour or (pixels.ndim == 2 and max(pixels.shape) >= _LEAST_GREY_SIDE)):
        return None
    if pixels.dtype.kind not in "if" or min(pixels.shape[:2]) < _LEAST_SIDE:
        return None
    if pixels.min() < 0 or pixels.max() > 255:
        return None
    levels = (pixels * 255 if pixels.max() <= 1 else pixels).astype(np.uint8).squeeze()
    image, file = Image.fromarray(levels), BytesIO()
    image.save(file, "PNG")
    return _shown(image, file.getvalue())


def _shown(image: Image.Image, content: bytes) -> Markup:
    about = f"An image of {image.width:,} by {image.height:,} pixels"
    if prod(image.size) > MOST_PIXELS:
        return tag("div.quiet", f"{about}, which is too large to show.")
    source = f"data:{Image.MIME[image.format or 'PNG']};base64,{b64encode(content).decode()}"
    style = f"width:{image.width * max(_SMALL // max(image.size), 1)}px"
    return tag("img.picture", src=source, alt=about, style=style)
