import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from inkdigit.recipes.sections import Split
from inkdigit.training.preparing import Prepared
from inkdigit.training.splitting import split


def prepared(targets):
    return Prepared(None, np.zeros((len(targets), 1)), np.array(targets), (0, 1, 2), "", "")


@given(st.lists(st.integers(-1, 2), max_size=80), st.floats(0, 0.5), st.integers(0, 4), st.integers(0, 3))
def test_each_image_has_one_part_and_hidden_labels_are_gone(targets, share, keep, held):
    targets = np.array([*targets, 0, 1, 2])
    problem = split(prepared(targets), Split(validation=share, labels_per_class=keep, validation_per_class=held), 0)
    assert sorted([*problem.labelled, *problem.unlabelled, *problem.validation]) == list(range(len(targets)))
    assert (problem.targets[problem.unlabelled] == -1).all()
    counts = np.bincount(problem.targets[problem.labelled], minlength=3)
    assert 1 <= counts.min() <= counts.max() <= (keep or len(targets))


def test_the_published_split_goes_by_file_order_within_each_class():
    settings = Split(labels_per_class=1, validation_per_class=2, draw="first")
    problem = split(prepared([0, 0, 1, 0, 0, 2, 1, 1, 1, 2]), settings, 5)
    assert (problem.labelled.tolist(), problem.validation.tolist()) == ([0, 2, 5], [1, 3, 6, 7, 9])


def test_validation_takes_the_last_images_unless_they_are_sorted_by_class():
    assert split(prepared([0, 1, 2] * 4), Split(validation=0.25), 0).validation.tolist() == [9, 10, 11]
    assert split(prepared(sorted([0, 1, 2] * 4)), Split(validation=0.25), 0).validation.tolist() == [3, 7, 11]
