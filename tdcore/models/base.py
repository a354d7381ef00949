"""What all the classifiers share: input checks, training in steps, and the nearest class."""

import warnings
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import TransformerTags, gen_batches
from sklearn.utils.validation import check_is_fitted

from tdcore.arrays import Floats, Ints, Labels
from tdcore.errors import InputError
from tdcore.models.checks import check_images, check_labels
from tdcore.models.serialization import storable


@dataclass(frozen=True)
class Step:
    """How far a fit has come."""

    fraction: float
    message: str


@storable("classifier", "classes input_shape n_features_in portraits")
class DistanceClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that names the nearest class.

    A subclass writes `_fit_steps`, `_distances` and `_nearest_images`. They get checked float32
    input, (n, h, w) or (n, d) as it was at fit time.
    """

    classes_: Labels
    input_shape_: tuple[int, ...]
    n_features_in_: int
    portraits_: Floats | None = None
    """Kept by a fit that can draw each class as a centre and directions: (classes, 1 + k, h, w)."""

    def _needs_geometry(self) -> bool:
        """Whether the input must be (n, h, w)."""
        return False

    def _fit_steps(self, X: Floats, codes: Ints, groups: Labels | None) -> Iterator[Step]:
        """Fit to labels given as indices into `classes_`, yielding now and then."""
        raise NotImplementedError

    def _batch_size(self) -> int:
        """How many images `_distances` can take at once, within its memory."""
        return 4096

    def _distances(self, X: Floats) -> Floats:
        """The distance (n, classes) of one batch to each class."""
        raise NotImplementedError

    def _nearest_images(self, X: Floats, codes: Ints) -> Floats:
        """The point of class `codes[i]` that is nearest to `X[i]`, for one batch."""
        raise NotImplementedError

    def _portraits(self, code: int) -> list[Floats]:
        return [] if self.portraits_ is None else [self.portraits_[code].astype(np.float32)]

    def fit_steps(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None
    ) -> Iterator[Step]:
        """Fit step by step. Letters of one group, such as a document, are held out together."""
        values = check_images(X)
        classes, codes = check_labels(y, groups, len(values))
        if values.ndim == 2 and self._needs_geometry():
            raise InputError(
                f"{type(self).__name__} with these settings needs images of shape (n, h, w), "
                f"not flat rows of shape {values.shape}. Reshape them."
            )
        self.classes_ = classes
        self.input_shape_ = values.shape[1:]
        self.n_features_in_ = values[0].size
        return self._fit_steps(values, codes, None if groups is None else np.asarray(groups))

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to images (n, h, w) with ink = 1, and their labels."""
        deque(self.fit_steps(X, y, groups), maxlen=0)
        single = self.classes_[np.unique(np.asarray(y), return_counts=True)[1] == 1]
        if len(single):
            warnings.warn(
                f"Only one example of class {', '.join(map(str, single))}: it is kept, but its "
                "variation cannot be learnt, nor its accuracy tested. Add more examples.",
                stacklevel=2,
            )
        return self

    def fit_transform(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Floats:
        """Fit, and give the training images' distances to each class."""
        return self.fit(X, y, groups).transform(X)

    def _chosen(self, setting: str) -> object:
        """What the fit chose for a setting that was left at "auto"."""
        return getattr(self, f"{setting}_")

    def settled(self) -> Self:
        """An unfitted copy with each "auto" setting fixed at what this fit chose.

        Its distances will be on the same scale as this one's, whatever it is fitted to.
        """
        check_is_fitted(self)
        left = [name for name, value in self.get_params().items() if value == "auto"]
        return clone(self).set_params(**{name: self._chosen(name) for name in left})

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        values = check_images(X)
        shape, expected = values.shape[1:], tuple(self.input_shape_)
        flattened = len(shape) != len(expected) and values[0].size == self.n_features_in_
        if len(shape) == 1 and values.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {shape[0]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        if shape != expected and not flattened:
            sizes = [" x ".join(map(str, each)) for each in (shape, expected)]
            raise InputError(
                f"The images have size {sizes[0]}, but the model was trained on {sizes[1]}. "
                "Resize them to match."
            )
        return values.reshape(len(values), *expected)

    def transform(self, X: ArrayLike) -> Floats:
        """The distance (n, classes) of each image to each class. Lower is nearer."""
        values = self._checked(X)
        batches = gen_batches(len(values), self._batch_size())
        return np.concatenate([self._distances(values[batch]) for batch in batches])

    def costs(self, X: ArrayLike) -> Floats:
        """Distances on a scale where differences matter: their log, unless they are one already."""
        return np.log(np.maximum(self.transform(X), 1e-12))

    def decision_function(self, X: ArrayLike) -> Floats:
        """Each class's lead in `costs` over its best rival, (n, classes): positive for the winner.

        Of two classes only the second's is given, (n,), as scikit-learn's scorers expect.
        """
        costs = self.costs(X)
        best, second = np.split(np.partition(costs, 1, axis=1)[:, :2], 2, axis=1)
        leads = np.where(costs == best, second, best) - costs
        return leads[:, 1] if len(self.classes_) == 2 else leads

    def predict(self, X: ArrayLike) -> Labels:
        """The nearest class of each image. Nothing is rejected here."""
        nearest = self.transform(X).argmin(axis=1)
        return self.classes_[nearest]

    def _codes_of(self, labels: ArrayLike) -> Ints:
        unknown = np.setdiff1d(labels, self.classes_)
        if unknown.size:
            raise InputError(f"The model has no class {unknown[0]}.")
        return np.searchsorted(self.classes_, np.asarray(labels))

    def portraits(self, label: Any) -> list[Floats]:
        """Each model of a class as (1 + k, h, w): its centre, then a spread along each direction.

        Empty if the classifier has no such model, or was fitted to flat rows.
        """
        check_is_fitted(self)
        code = int(self._codes_of([label])[0])
        return self._portraits(code) if len(self.input_shape_) == 2 else []

    def nearest_images(self, X: ArrayLike, labels: ArrayLike) -> Floats:
        """For each image, the nearest point on the model of its label."""
        values, codes = self._checked(X), self._codes_of(labels)
        if codes.shape != (len(values),):
            raise InputError(f"There are {len(values)} images but {codes.size} labels.")
        nearest = np.empty_like(values)
        for batch in gen_batches(len(values), self._batch_size()):
            pictures = self._nearest_images(values[batch], codes[batch])
            nearest[batch] = pictures.reshape(-1, *values.shape[1:])
        return nearest

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags = TransformerTags(preserves_dtype=["float32"])
        return tags
