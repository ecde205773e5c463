"""What each released version stored still opens. Other samples are tested beside their code."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
import safetensors.torch
import torch

import inkdigit
from inkdigit.evaluation.runs import load_runs
from inkdigit.models.card import Point
from inkdigit.reading.journal import Journal
from inkdigit.reading.page import Page
from inkdigit.reading.scans import Part
from inkdigit.recipes.loading import load_recipe
from inkdigit.training.checkpoints import Checkpoint


def test_a_stored_recogniser_reads(stored, mnist, scan):
    pages = [
        inkdigit.read(scan(digit), model=stored / "model_v2.onnx", layout="number")[0] for digit in mnist.x_test[:20]
    ]
    assert sum(page.numbers[0].value == label for page, label in zip(pages, mnist.y_test, strict=False)) >= 17


def test_a_stored_recipe_keeps_its_settings(stored):
    recipe = load_recipe(stored / "recipe_v1.toml")
    assert (recipe.unlabelled.weight, recipe.bag.members, recipe.split.labels_per_class) == (3.1, 10, 300)


def test_a_stored_checkpoint_restores_and_a_newer_one_says_so(stored, tmp_path):
    state = [torch.zeros(2, 3), torch.zeros(())]
    history = [Point(2, 0.5, 0.25), Point(4, 0.25, 0.125, 0.5, 0.25)]
    assert Checkpoint(stored, "checkpoint_v1").restore(state) == (4, history)
    assert [tensor.tolist() for tensor in state] == [[[0, 1, 2], [3, 4, 5]], 4]
    safetensors.torch.save_file({}, tmp_path / "a.safetensors", {"inkdigit": json.dumps({"version": 2})})
    with pytest.raises(inkdigit.InkdigitError, match="newer"):
        Checkpoint(tmp_path, "a").restore(state)


def test_a_stored_journal_recalls_and_a_newer_one_says_so(stored, tmp_path, monkeypatch):
    monkeypatch.setattr("importlib.metadata.version", lambda _: "0.3.0")
    path = tmp_path / "a.progress"
    shutil.copy(stored / "journal_v1.sqlite", path)
    with Journal(path, Page, b"settings") as journal:
        (page,) = journal.recall(Part("seven.jpg", "seven.jpg", None, 1, 2))
    assert (page.numbers[0].value, page.numbers[0].picture[:4]) == (7, b"\x89PNG")
    shutil.copy(stored / "journal_v1.sqlite", path)
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(inkdigit.InkdigitError, match="newer"):
        Journal(path, Page)


def test_a_newer_sweep_file_says_so(stored, tmp_path):
    (tmp_path / "a.csv").write_text((stored / "sweep_v1.csv").read_text().replace(",1,run-", ",2,run-"))
    with pytest.raises(inkdigit.InkdigitError, match="newer"):
        load_runs(tmp_path / "a.csv")
