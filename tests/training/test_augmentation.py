import pytest
import torch

from inkdigit.recipes.loading import load_any_recipe, recipe_names
from inkdigit.recipes.sections import Augment
from inkdigit.training.augmentation import Augmenter
from inkdigit.training.networks import Network

SHAPE, CPU = (28, 28, 1), torch.device("cpu")
FOR_DIGITS = [
    r for r in map(load_any_recipe, recipe_names()) if r.kind == "classifier" and r.preprocess.kind != "picture"
]


def handedness(settings):
    """The sign of the turn from a red dot over a green one to a blue one, in 1,000 distorted copies."""
    torch.manual_seed(0)
    glyph = torch.zeros(1000, 3, 28, 28)
    glyph[:, 0, 6:11, 7:12] = glyph[:, 1, 6:11, 17:22] = glyph[:, 2, 17:22, 7:12] = 1
    views = Augmenter(settings.model_copy(update={"strays": 0, "cutout": 0}), (28, 28, 3), CPU)(glyph)
    x, y = ((views.sum(axis) * torch.arange(28)).sum(2) / views.sum((2, 3)) for axis in (2, 3))
    return ((x[:, 1] - x[:, 0]) * (y[:, 2] - y[:, 0]) - (y[:, 1] - y[:, 0]) * (x[:, 2] - x[:, 0])).sign()


@pytest.mark.parametrize("recipe", FOR_DIGITS, ids=lambda recipe: recipe.name)
def test_digits_are_never_mirrored(recipe):
    assert (handedness(recipe.augment) == 1).all()
    assert not Network(recipe, SHAPE, 10).mirror


def test_flip_mirrors_about_half():
    assert 400 < (handedness(Augment(flip=True)) == -1).sum() < 600


@pytest.mark.parametrize(
    "setting", ["rotate", "skew", "affine", "crop", "elastic", "thickness", "strays", "light", "cutout"]
)
def test_each_distortion_acts_alone_and_differs_within_a_batch(mnist, setting):
    torch.manual_seed(0)
    batch = torch.tensor(mnist.x_test[0] / 255, dtype=torch.float32).expand(50, 1, 28, 28)
    amount = {"rotate": 15, "elastic": 0.03, "strays": 1, "cutout": 0.5}.get(setting, 0.2)
    views = Augmenter(Augment(**{setting: amount}), SHAPE, CPU)(batch)
    assert len(views.unique(dim=0)) > 25
    assert 0.6 < views.sum() / batch.sum() < 1.4
