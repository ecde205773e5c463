import csv
import shutil
from pathlib import Path

import distributed
import numpy as np
import pytest
from PIL import Image

import inkdigit
from inkdigit.parallel.workers import Workers
from inkdigit.reading.reader import Reader
from inkdigit.training import sweeps

EXAMPLES = Path(__file__).parents[2] / "examples"
SHORT = ("--set", "schedule.steps=30", "--set", "schedule.batch=32")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch, sample, cluster):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(EXAMPLES, "examples")
    shutil.copy(sample, "data.npz")
    cluster.fill()


@pytest.fixture
def long_pdf():
    page = Image.open(EXAMPLES / "page.jpg")
    page.save(
        "long.pdf", save_all=True, append_images=[page.rotate(angle / 5, fillcolor="grey") for angle in range(39)]
    )
    return "long.pdf"


@pytest.mark.parametrize("options", [(), ("--form", "examples/exam.toml"), ("--model", "quick.onnx")])
def test_a_batch_reads_as_it_does_here(cli, cluster, model_file, options):
    shutil.copy(model_file, "quick.onnx")
    command = ("read", "examples", "gone.png", "--format", "json", *options)
    there, here = cli(*command, "--scheduler", cluster.address), cli(*command, "--jobs", 2)
    assert there == here
    assert there.out.count("\n") >= 3
    assert "gone.png: no such file" in there.err


def test_a_long_file_is_sent_once_and_shared_out(cluster, long_pdf):
    with distributed.get_task_stream(cluster.client) as tasks:
        assert inkdigit.read(long_pdf, scheduler=cluster.address) == inkdigit.read(long_pdf)
    kinds = [task["key"].rpartition("-")[0] for task in tasks.data]
    assert [sum(name in kind for kind in kinds) for name in ("bytes", "unpack_job", "run")] == [1, 1, 40]
    assert len({task["worker"] for task in tasks.data if "run" in task["key"]}) == 2


def test_a_killed_worker_loses_and_repeats_no_page(cluster, long_pdf):
    pages = []
    for page in Reader().read_all([long_pdf], Workers(scheduler=cluster.address)):
        pages.append(page)
        if len(pages) in (5, 20):  # each of the first two dies in turn, so one of them held the file
            victim = cluster.fill()[0]
            victim.kill()
            victim.wait()
    assert pages == inkdigit.read(long_pdf)


def test_a_sweep_equals_the_local_one_though_a_worker_is_killed(cli, cluster, monkeypatch):
    def runs(*options):
        command = ("sweep", "data.npz", "--recipe", "quick,mlp", "--seeds", 3, *SHORT, "-o", "runs.csv")
        assert cli(*command, *options).status == 0
        rows = [row | {"seconds": ""} for row in csv.DictReader(Path("runs.csv").read_text().splitlines())]
        Path("runs.csv").unlink()
        return rows

    local, victim, save = runs("--jobs", 1), cluster.fill()[0], sweeps.save_runs
    monkeypatch.setattr(sweeps, "save_runs", lambda *arguments: (victim.kill(), save(*arguments)))
    assert runs("--scheduler", cluster.address) == local
    assert len(local) == 6
    assert victim.wait() != 0


def test_a_bag_equals_the_local_one_and_uses_both_workers(cli, cluster, mnist):
    command = ("train", "data.npz", "--recipe", "quick", *SHORT, "--set", "bag.members=4")
    assert cli(*command, "-o", "here.onnx", "--jobs", 1).status == 0
    with distributed.get_task_stream(cluster.client) as tasks:
        assert cli(*command, "-o", "there.onnx", "--scheduler", cluster.address).status == 0
    assert np.array_equal(*(inkdigit.load(name).predict_proba(mnist.x_test) for name in ("here.onnx", "there.onnx")))
    assert len({task["worker"] for task in tasks.data if "run" in task["key"]}) == 2


def test_a_wrong_address_gets_one_line(cli, cluster):
    result = cli("read", "examples/page.jpg", "--scheduler", "nonsense://")
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert "no Dask scheduler" in result.err
    assert cli("read", "examples/page.jpg", "--scheduler", cluster.address, "--jobs", 2).status == 2
