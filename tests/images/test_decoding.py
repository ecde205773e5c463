import io

import numpy as np
import pytest
from PIL import ExifTags, Image

from inkdigit import InkdigitError
from inkdigit.images.decoding import decode

UNDO = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE", 6: "ROTATE_90", 7: "TRANSVERSE"}


@pytest.fixture
def page(mnist, scan):
    return scan(mnist.x_test[0])[:, 10:100]


def saved(image, form, **options):
    stream = io.BytesIO()
    image.save(stream, form, **options)
    return stream.getvalue()


@pytest.mark.parametrize("form", ["PNG", "TIFF"])
@pytest.mark.parametrize(("tag", "turn"), [*UNDO.items(), (8, "ROTATE_270")])
def test_every_exif_orientation_comes_out_upright(page, form, tag, turn):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = tag
    picture = decode(saved(Image.fromarray(page).transpose(Image.Transpose[turn]), form, exif=exif), "a")
    assert np.array_equal(picture.pixels, page)
    assert picture.size == (90, 112)


@pytest.mark.parametrize("form", ["PNG", "TIFF"])
def test_sixteen_bits_are_scaled_and_not_clipped(page, form):
    assert np.array_equal(decode(saved(Image.fromarray(page.astype(np.uint16) * 257), form), "a").pixels, page)


@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_ink_on_transparency_lies_on_white(page, mode):
    image = Image.fromarray(np.dstack([np.zeros_like(page), 255 - page])).convert(mode)
    assert np.array_equal(decode(saved(image, "PNG"), "a").pixels, page)


def test_cmyk_is_not_inverted(page):
    pixels = decode(saved(Image.fromarray(page).convert("CMYK"), "JPEG", quality=95), "a").pixels
    assert np.abs(pixels.reshape(*page.shape, -1)[..., 0] - page.astype(int)).mean() < 3


def test_heic_is_known_by_its_content(page):
    from pillow_heif import from_pillow

    stream = io.BytesIO()
    from_pillow(Image.fromarray(page).convert("RGB")).save(stream)
    assert decode(stream.getvalue(), "photo.jpg").size == (90, 112)


@pytest.mark.parametrize("form", ["PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF"])
def test_a_truncated_picture_is_refused(page, form):
    content = saved(Image.fromarray(page), form)
    with pytest.raises(InkdigitError, match=r"^a: .*(truncated|cut short)"):
        decode(content[: len(content) // 2], "a")
