"""The scikit-learn face of the trainer."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from inkdigit.datasets.dataset import has_label, labelled
from inkdigit.evaluation.metrics import Evaluation, measure
from inkdigit.files import PathLike
from inkdigit.images.preparation import Images, as_images
from inkdigit.models.classifier import load
from inkdigit.parallel.workers import Workers
from inkdigit.recipes.loading import flatten, load_recipe, recipe_for_start
from inkdigit.recipes.schema import Recipe
from inkdigit.saving import replace_file
from inkdigit.training.fitting import fit
from inkdigit.training.preparing import prepare


class ImageClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies pictures, as uint8 (n, h, w[, 3]) or a list of any sizes, or flat rows of numbers.

    Parameters
    ----------
    recipe
        A recipe's name, a TOML file or a recipe object. None is `digits`, or the recipe of `start`.
    settings
        Changes to the recipe, as ``{"head": "svm", "optimiser.rate": 0.05}``. ``set_params`` and grid searches reach
        them as ``head`` and ``optimiser__rate``.
    start
        A model file whose weights are trained further.
    random_state
        A seed repeats a run on the same machine.
    n_jobs
        Processes for a bag's members. None is one per core.
    scheduler
        The address of a Dask scheduler whose workers train the members.
    """

    def __init__(
        self,
        recipe: PathLike | Recipe | None = None,
        *,
        settings: dict[str, Any] | None = None,
        start: PathLike | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.recipe = recipe
        self.settings = settings
        self.start = start
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.scheduler = scheduler

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        own: dict[str, Any] = super().get_params(deep=False)
        changed = flatten(self.settings) if deep and isinstance(self.settings, dict) else {}
        return {key.replace(".", "__"): value for key, value in changed.items()} | own

    def set_params(self, **params: Any) -> Self:
        own = self.get_params(deep=False)
        super().set_params(**{key: value for key, value in params.items() if key in own})
        changes = {key.removeprefix("settings__").replace("__", "."): v for key, v in params.items() if key not in own}
        if changes:
            self.settings = flatten(self.settings or {}) | changes
        return self

    def fit(self, X: Any, y: Any) -> Self:
        """A label of -1, or None among strings, marks an image as unlabelled."""
        if y is None:
            raise ValueError("ImageClassifier requires y to be passed, but the target y is None")
        images, labels = self._images(X, reset=True), column_or_1d(y, warn=True)
        known = labels[has_label(labels)]
        check_classification_targets(labels if labels.dtype.kind == "f" else np.array(known.tolist()))
        start = load(self.start) if self.start else None
        settings = {k: v.item() if isinstance(v, np.generic) else v for k, v in (self.settings or {}).items()}
        recipe = load_recipe(self.recipe or recipe_for_start(start.card.recipe if start else None), settings)
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = int(check_random_state(seed).randint(2**31))
        self.classes_ = start.classes_ if start else np.unique(known)
        data, classes = labelled("the training data", images, labels), tuple(self.classes_.tolist())
        data = replace(data, classes=classes, targets=data.targets_among(classes))  # here "10" sorts before "2"
        prepared = prepare(recipe.preprocess, data, card=start.card if start else None)
        self.trained_ = fit(recipe, prepared, int(seed), start=start, workers=Workers(self.n_jobs, self.scheduler))
        self.card_, self.history_ = self.trained_.card, list(self.trained_.card.history)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """(n, classes) probabilities, in the order of `classes_`."""
        probabilities = self._run(self._fitted_images(X)).astype(np.float64)
        return np.asarray(probabilities / probabilities.sum(1, keepdims=True))

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(1)
        return np.asarray(self.classes_[best])

    def evaluate(self, X: Any, y: Any) -> Evaluation:
        """Accuracy with its interval, loss, per-class figures, the confusion matrix and the worst mistakes."""
        data = labelled("the test data", self._fitted_images(X), y)
        return measure(data, self._run(data.images), self.card_.classes)

    def save(self, path: PathLike) -> None:
        """Write the one ONNX file that `inkdigit.load` opens."""
        check_is_fitted(self)
        replace_file(path, self.trained_.to_bytes())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def _run(self, images: Images) -> NDArray[np.float32]:
        return self.trained_.run(self.card_.preprocessing(images))

    def _fitted_images(self, X: Any) -> Images:
        check_is_fitted(self)
        return self._images(X, reset=False)

    def _images(self, X: Any, reset: bool) -> Images:
        listed = isinstance(X, list | tuple) or (isinstance(X, np.ndarray) and X.dtype == object)
        is_pictures = getattr(X, "ndim", 0) > 2 or (listed and len(X) and np.ndim(X[0]) > 1)
        if is_pictures and reset:
            self.__dict__.pop("n_features_in_", None)
        return as_images(X) if is_pictures else validate_data(self, X, reset=reset)
