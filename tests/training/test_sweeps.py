import csv
import re

import pytest

from inkdigit.training import sweeps


@pytest.fixture
def sweep(cli, sample, tmp_path):
    def run(*options):
        short = ("--set", "schedule.steps=20", "--set", "schedule.batch=64")
        return cli("sweep", sample, "--recipe", "mlp", *short, "-o", tmp_path / "runs.csv", *options)

    return run


def rows(tmp_path):
    return list(csv.DictReader((tmp_path / "runs.csv").read_text().splitlines()))


def test_a_parallel_sweep_compares_chooses_and_reports(sweep, sample, tmp_path):
    (tmp_path / "other.npz").write_bytes(sample.read_bytes())
    grid = ("--grid", "head=softmax,svm", "--seeds", 2, "--jobs", 2)
    result = sweep(*grid, "--test", tmp_path / "other.npz", "--report", tmp_path / "a.html")
    runs = rows(tmp_path)
    assert result.status == 0
    assert [(run["settings"].split()[-1], run["seed"], run["steps"]) for run in runs] == [
        (f"head={head}", seed, "20") for head in ("softmax", "svm") for seed in "01"
    ]
    assert all(run["test other.npz"] == run["test mnist_sample.npz"] for run in runs)
    assert "the same 125 of the 1,500" in result.out
    softmax, svm = (sum(float(run["validation"]) for run in pair) for pair in (runs[:2], runs[2:]))
    assert re.search(f"head={'svm' if svm > softmax else 'softmax'} .* chosen", result.out)
    assert all(text in (tmp_path / "a.html").read_text() for text in ("head=svm", "head=softmax", "image/svg"))


def test_an_interrupted_sweep_repeats_no_finished_run(sweep, monkeypatch, tmp_path):
    seeds, fit = [], sweeps.fit

    def watched(recipe, data, seed, **options):
        seeds.append(seed)
        if len(seeds) == 3:
            raise KeyboardInterrupt
        return fit(recipe, data, seed, **options)

    monkeypatch.setattr(sweeps, "fit", watched)
    assert sweep("--seeds", 4, "--jobs", 1).status == 130
    assert sweep("--seeds", 4, "--jobs", 1).status == 0
    assert seeds == [0, 1, 2, 2, 3]
    assert [run["seed"] for run in rows(tmp_path)] == list("0123")


def test_a_diverged_run_is_one_failed_row_and_the_rest_go_on(sweep, tmp_path):
    result = sweep("--set", "optimiser=sgd", "--grid", "optimiser.rate=1e12,0.1", "--jobs", 1)
    failed, fine = rows(tmp_path)
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert "NaN" in failed["error"]
    assert float(fine["validation"]) > 0.6


def test_a_file_that_is_not_a_sweeps_is_left_alone(sweep, tmp_path):
    (tmp_path / "runs.csv").write_text("name,mark\nx,7\n")
    assert "not a sweep's file" in sweep().err
    assert (tmp_path / "runs.csv").read_text() == "name,mark\nx,7\n"
