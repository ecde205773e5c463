import bz2
import gzip
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from inkdigit import InkdigitError, load_dataset

GLYPH = np.zeros((1, 28, 28), np.uint8)
GLYPH[0, 4:24, 6:9] = GLYPH[0, 4:7, 6:20] = 255  # like a Γ, which no turn or mirror leaves alone


def idx(array):
    return bytes([0, 0, 8, array.ndim]) + struct.pack(f">{array.ndim}I", *array.shape) + array.astype("u1").tobytes()


def write_idx(folder, stem, images, labels, zipped=False):
    folder.mkdir(exist_ok=True)
    for name, array in ((f"{stem}-images-idx3-ubyte", images), (f"{stem}-labels-idx1-ubyte", np.array(labels))):
        (folder / (name + ".gz" * zipped)).write_bytes(gzip.compress(idx(array)) if zipped else idx(array))
    return folder


def labels_of(data):
    return [data.classes[target] for target in data.targets]


@given(arrays(np.uint8, array_shapes(min_dims=3, max_dims=3, max_side=9)), st.booleans())
def test_idx_round_trip(tmp_path_factory, images, zipped):
    folder = write_idx(tmp_path_factory.mktemp("idx"), "train", images, range(len(images)), zipped)
    data = load_dataset(folder)
    assert np.array_equal(data.images, images)
    assert labels_of(data) == list(range(len(images)))


def test_idx_parts_are_kept_apart(tmp_path):
    write_idx(tmp_path, "train", GLYPH.repeat(3, 0), [1, 2, 3])
    write_idx(tmp_path, "t10k", GLYPH, [7], zipped=True)
    assert labels_of(load_dataset(tmp_path)) == [1, 2, 3]
    assert labels_of(load_dataset(tmp_path, "test")) == [7]


@given(st.integers(0, len(idx(GLYPH)) - 1), st.booleans())
def test_idx_cut_anywhere_is_refused(tmp_path_factory, length, zipped):
    path = tmp_path_factory.mktemp("cut") / "train-images-idx3-ubyte"
    whole = gzip.compress(idx(GLYPH)) if zipped else idx(GLYPH)
    path.write_bytes(whole[: length % len(whole)])
    with pytest.raises(InkdigitError, match=r"empty|truncated|not an idx file"):
        load_dataset(path)


def test_idx_header_that_claims_too_much_is_refused(tmp_path):
    path = tmp_path / "train-images-idx3-ubyte"
    path.write_bytes(bytes([0, 0, 8, 3]) + struct.pack(">3I", 2**31, 2**10, 2**10))
    with pytest.raises(InkdigitError, match="limit"):
        load_dataset(path)


def test_emnist_and_mnist_both_come_out_upright(tmp_path):
    write_idx(tmp_path / "mnist", "train", GLYPH, [7])
    write_idx(tmp_path / "emnist", "emnist-balanced-train", GLYPH.swapaxes(1, 2), [10], zipped=True)
    (tmp_path / "emnist/emnist-balanced-mapping.txt").write_text("10 65\n")
    assert np.array_equal(load_dataset(tmp_path / "mnist").images, GLYPH)
    assert np.array_equal(load_dataset(tmp_path / "emnist").images, GLYPH)
    assert load_dataset(tmp_path / "emnist").classes == ("A",)


def test_cifar_planes_become_colours(tmp_path):
    (tmp_path / "data_batch_1.bin").write_bytes(bytes([3, *[10] * 1024, *[20] * 1024, *[30] * 1024]))
    (tmp_path / "test_batch.bin").write_bytes(bytes(3000))
    data = load_dataset(tmp_path)
    assert data.images.shape == (1, 32, 32, 3)
    assert (data.images == [10, 20, 30]).all()
    assert data.classes == ("cat",)
    with pytest.raises(InkdigitError, match="truncated"):
        load_dataset(tmp_path, "test")


def test_usps_labels_are_lowered_and_other_libsvm_labels_are_not(tmp_path):
    rows = "1 1:-1 2:1 256:-1\n10 1:1 256:1\n"
    (tmp_path / "usps.bz2").write_bytes(bz2.compress(rows.encode()))
    (tmp_path / "other.libsvm").write_text(rows + "-1 3:2\n")
    usps = load_dataset(tmp_path / "usps.bz2")
    assert labels_of(usps) == [0, 9]
    assert usps.images[0, 0, :2].tolist() == [0, 255]
    assert labels_of(load_dataset(tmp_path / "other.libsvm")) == ["1", "10", "-1"]


def test_gsc_files_are_read_by_class_and_part(tmp_path):
    for part, text in (("features_train", "1 " * 512 + "\r\n\r\n"), ("features_test", "0 " * 511)):
        (tmp_path / part).mkdir()
        for digit in "07":
            (tmp_path / part / f"{digit}.txt").write_text(text)
    data = load_dataset(tmp_path)
    assert (labels_of(data), data.images.sum()) == (["0", "7"], 1024)
    with pytest.raises(InkdigitError, match=r"0\.txt, line 1: expected 512"):
        load_dataset(tmp_path, "test")


def test_npz_takes_channels_first_and_one_hot_labels(tmp_path):
    pictures = np.random.default_rng(0).integers(0, 256, (3, 8, 9, 3), dtype=np.uint8)
    np.savez(tmp_path / "a.npz", X=pictures.transpose(0, 3, 1, 2), y=np.eye(3)[[2, 0, 1]])
    data = load_dataset(tmp_path / "a.npz")
    assert np.array_equal(data.images, pictures)
    assert labels_of(data) == [2, 0, 1]


def test_npz_with_pickled_objects_is_refused(tmp_path):
    np.savez(tmp_path / "a.npz", x=np.array([{}, {}]), y=[0, 1])
    with pytest.raises(InkdigitError, match="pickled"):
        load_dataset(tmp_path / "a.npz")
