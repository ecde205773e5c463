"""Damaged files give a result or one of our own errors. `pytest tests/faults --hypothesis-profile=long` tries more."""

import bz2
import gzip
import io
import json
import shutil
import struct
import tomllib
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
import pytest
import tomli_w
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import inkdigit
from inkdigit.exports.descriptions import describe_card, describe_data
from inkdigit.forms.form import load_form
from inkdigit.forms.roster import load_roster
from inkdigit.images.decoding import decode_pages
from inkdigit.images.preparation import Preparation
from inkdigit.models.readers import load_any
from inkdigit.recipes.loading import load_any_recipe

EXAMPLES = Path(__file__).parents[2] / "examples"
PIXELS = np.random.default_rng(0).integers(0, 256, (3, 4, 4), np.uint8)
TOKENS = [
    b"",
    b"\0",
    b"\xff",
    b"\xff\xff\xff\x7f",
    b"\n",
    b"\r",
    b" ",
    b":",
    b",",
    b'"',
    b"-",
    b"nan",
    b"1e99",
    b"9" * 25,
    "²٣".encode(),
]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 24) | st.integers(0, 10**6), st.integers(0, 4), st.sampled_from(TOKENS) | st.binary(max_size=4)
    ),
    min_size=1,
    max_size=4,
)
PLAIN = st.booleans() | st.integers(-3, 40) | st.integers() | st.floats() | st.text(max_size=4)
WORDS = st.sampled_from(
    ["id", "mark", "q1", "total", "digit", "pad", "picture", "gsc", "rows", "finder", "class.csv", "\0", "."]
)
VALUES = st.recursive(
    PLAIN | WORDS, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=2), max_leaves=5
)


def edited(content, edits):
    for place, length, new in edits:
        place %= len(content) + 1
        content = content[:place] + new + content[place + length :]
    return content


def changed(table, data):
    """With one value, at any depth, replaced or removed."""
    table = holder = json.loads(json.dumps(table))
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 4))):
            break
        holder = holder[key]
    if data.draw(st.integers(0, 5)):
        holder[key] = data.draw(VALUES)
    else:
        del holder[key]
    return table


@contextmanager
def only_our_errors():
    try:
        yield
    except inkdigit.InkdigitError as error:
        assert str(error).strip()


def written(write):
    write(stream := io.BytesIO())
    return stream.getvalue()


IDX = struct.pack(">4B3I", 0, 0, 8, 3, *PIXELS.shape) + PIXELS.tobytes()
LIBSVM = b"1 1:0.5 3:-1\n2 2:1e-3 # a note\n10 256:1\n"
DATA = {
    "train-images-idx3-ubyte": IDX,
    "train-images-idx3-ubyte.gz": gzip.compress(IDX, mtime=0),
    "train-labels-idx1-ubyte": struct.pack(">4BI3B", 0, 0, 8, 1, 3, 1, 2, 1),
    "data_batch_1.bin": bytes([1] * 3073 + [2] * 3073),
    "a.libsvm": LIBSVM,
    "usps.bz2": bz2.compress(LIBSVM),
    "usps": LIBSVM,
    "a.npz": written(lambda stream: np.savez(stream, x=PIXELS, y=[1, 2, 1])),
    "a.csv": b"label,pixel0,pixel1,pixel2,pixel3\n1,0,9,255,3\n2,1,2,3,4\n",
    "fer.csv": b"emotion,pixels,Usage\n0,1 2 3 4,Training\n6,5 6 7 8,Training\n",
    "labels.csv": b"file,label\na.png,1\nb.png,2\n",
}


@pytest.mark.parametrize("name", DATA)
@given(EDITS)
def test_a_damaged_data_set(tmp_path, name, edits):
    (tmp_path / "train-images-idx3-ubyte").write_bytes(IDX)
    Image.fromarray(PIXELS[0]).save(tmp_path / "a.png")
    (tmp_path / name).write_bytes(edited(DATA[name], edits))
    with only_our_errors():
        data = inkdigit.load_dataset(tmp_path / name.replace("labels-idx1", "images-idx3"))
        assert describe_data(data)
        assert len(data.prepared(Preparation("picture", (4, 4, 1)))) == len(data.targets)


@pytest.mark.parametrize("form", ["PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "PPM", "PDF"])
@pytest.mark.filterwarnings("ignore:::PIL")
@given(EDITS)
def test_a_damaged_picture(form, edits):
    with only_our_errors():
        for page in decode_pages(
            edited(written(lambda stream: Image.fromarray(PIXELS[0]).save(stream, form)), edits), "a", grey=True
        ):
            assert (page.pixels.dtype, page.pixels.ndim) == (np.uint8, 2)


def use_model(path, picture):
    with only_our_errors():
        model = load_any(path)
        assert describe_card(model.card)
        if model.card.task == "classifier":
            assert model.predict_proba([picture]).shape == (1, len(model.classes_))
        assert len(inkdigit.read(picture, model=path, layout="number", jobs=1)) == 1


@pytest.mark.parametrize("name", ["model_v1.onnx", "model_v2.onnx"])
@given(st.data())
def test_a_damaged_card(stored, mnist, tmp_path, name, data):
    model = onnx.load(stored / name)
    card = json.loads(model.metadata_props[0].value)
    model.metadata_props[0].value = json.dumps(changed(card | {"history": card["history"][:1]}, data))
    onnx.save(model, tmp_path / name)
    use_model(tmp_path / name, mnist.x_test[0])


@given(EDITS)
def test_a_damaged_network(stored, mnist, tmp_path, edits):
    near_the_operators = [(place % 2500, len(new), new) for place, _, new in edits]
    (tmp_path / "a.onnx").write_bytes(edited((stored / "model_v1.onnx").read_bytes(), near_the_operators))
    use_model(tmp_path / "a.onnx", mnist.x_test[0])


@pytest.fixture
def form(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    return tmp_path / "exam.toml"


@given(st.data())
def test_a_form_with_an_odd_value(form, data):
    form.write_text(tomli_w.dumps(changed(tomllib.loads((EXAMPLES / form.name).read_text()), data)), "utf-8")
    with only_our_errors():
        assert len(inkdigit.read(EXAMPLES / "covers/1.jpg", form=form, jobs=1)) == 1


@given(EDITS)
def test_a_damaged_form(form, edits):
    form.write_bytes(edited((EXAMPLES / form.name).read_bytes(), edits))
    with only_our_errors():
        assert load_form(form).fields


@given(st.data(), st.sampled_from(["quick", "pseudo-label", "backprop", "numbers"]))
def test_a_recipe_with_an_odd_value(tmp_path, data, name):
    (tmp_path / "a.toml").write_text(tomli_w.dumps(changed(load_any_recipe(name).model_dump(), data)), "utf-8")
    with only_our_errors():
        assert load_any_recipe(tmp_path / "a.toml").version == 1


def roster_workbook(stream):
    with xlsxwriter.Workbook(stream) as book:
        book.add_worksheet().write_column(0, 0, ["id", 7, "08"])


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", b"id,name\n7,a\n08,b\n"), ("a.xlsx", written(roster_workbook))], ids=["csv", "xlsx"]
)
@given(EDITS)
def test_a_damaged_roster(tmp_path, name, content, edits):
    (tmp_path / name).write_bytes(edited(content, edits))
    with only_our_errors():
        assert all(map(str.isdigit, load_roster(tmp_path / name, "id").ids))
