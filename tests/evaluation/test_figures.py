import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from inkdigit.datasets.dataset import labelled
from inkdigit.evaluation.calibration import calibrate
from inkdigit.evaluation.metrics import measure, wilson_interval
from inkdigit.evaluation.runs import Run, choose, group_runs, load_runs, paired_difference, save_runs
from inkdigit.models.classifier import sharpen


def runs(name, validation, test=0.5):
    return [
        Run(f"{name}{s}", name, "", s, "", accuracies={"validation": v, "test": test}) for s, v in enumerate(validation)
    ]


@given(st.integers(0, 999))
def test_figures_match_scikit_learns(seed):
    random = np.random.default_rng(seed)
    labels, probabilities = random.permutation(np.arange(60) % 3), random.dirichlet([1, 1, 1], 60)
    figures = measure(labelled("a", np.zeros((60, 2)), labels), probabilities, (0, 1, 2))
    assert figures.confusion == metrics.confusion_matrix(labels, probabilities.argmax(1)).tolist()
    assert figures.loss == pytest.approx(metrics.log_loss(labels, probabilities))
    expected = metrics.precision_recall_fscore_support(labels, probabilities.argmax(1))
    np.testing.assert_allclose(
        [[c.precision, c.recall, c.f1, c.count] for c in figures.classes], np.transpose(expected)
    )


@given(st.integers(0, 500), st.integers(1, 500))
def test_the_interval_is_wilsons(wrong, right):
    expected = stats.binomtest(right, right + wrong).proportion_ci(method="wilson")
    assert wilson_interval(right / (right + wrong), right + wrong) == pytest.approx(tuple(expected), abs=1e-6)


def test_calibration_undoes_timidity_and_keeps_errors_within_the_limit():
    random = np.random.default_rng(0)
    truth = random.dirichlet([0.1] * 4, 5000).astype(np.float32)
    targets = (truth.cumsum(1) < random.random((5000, 1))).sum(1)
    calibration = calibrate(sharpen(truth, 0.5), targets, 0.005, "a")
    assert calibration.sharpness == pytest.approx(2, rel=0.1)
    accepted = sharpen(truth, 0.5 * calibration.sharpness).max(1) >= calibration.accept_from
    assert 0.003 < (truth.argmax(1) != targets)[accepted].mean() < 0.006


def test_the_choice_ignores_test_figures():
    assert choose(group_runs(runs("a", [0.9], test=0.99) + runs("b", [0.91], test=0.1))).title == "b"


def test_a_paired_difference_has_students_interval():
    first, second = [0.91, 0.95, 0.93], [0.90, 0.92, 0.925]
    low, high = stats.ttest_rel(first, second).confidence_interval()
    expected = f"{50 * (high + low):+.2f} ± {50 * (high - low):.2f}"
    assert paired_difference(*group_runs(runs("a", first) + runs("b", second)), "validation") == expected


def test_a_stored_sweep_file_opens_whole(stored, tmp_path):
    save_runs(tmp_path / "a.csv", load_runs(stored / "sweep_v1.csv"))
    assert (tmp_path / "a.csv").read_text() == (stored / "sweep_v1.csv").read_text()
