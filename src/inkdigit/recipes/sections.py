"""The sections of a recipe. A section with a `kind` has one class per kind, and takes only that kind's settings."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Count = Annotated[int, Field(ge=1)]
Amount = Annotated[float, Field(ge=0)]
Rate = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, lt=1)]
Activation = Literal["relu", "silu", "sigmoid"]
GEOMETRY = ("rotate", "skew", "affine", "crop", "elastic")


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Split(Section):
    validation: Share = Field(0, description="share of the labelled images held out")
    labels_per_class: int = Field(0, ge=0, description="labels kept per class, the rest being hidden; 0 keeps all")
    validation_per_class: int = Field(0, ge=0, description="of the hidden labels, how many per class validate")
    draw: Literal["random", "first"] = Field("random", description="which labels are kept: by seed or in file order")


class Preprocess(Section):
    kind: Literal["auto", "digit", "pad", "picture", "gsc"] = Field("auto", description="how an image becomes input")
    size: int = Field(0, ge=0, le=256, description="side in pixels; 0 is 28 for digits, or a picture's own, up to 64")
    standardise: Literal["none", "pixel", "channel"] = Field("none", description="what gets mean 0 and variance 1")
    pca: int = Field(0, ge=0, description="principal components kept; 0 keeps the pixels")


class Augment(Section):
    rotate: float = Field(0, ge=0, le=180, description="largest turn, in degrees")
    skew: float = Field(0, ge=0, le=0.7, description="largest shear")
    affine: float = Field(0, ge=0, le=0.7, description="largest stretch of each axis, as a share")
    crop: float = Field(0, ge=0, le=0.5, description="largest shift, as a share of the side")
    elastic: float = Field(0, ge=0, le=0.08, description="typical smooth displacement, as a share of the side")
    thickness: Amount = Field(0, description="how far bright strokes grow or thin; 1 is about a pixel")
    strays: float = Field(0, ge=0, le=1, description="share of images given a stray bright stroke, if labels are few")
    boost: float = Field(0, ge=0, le=1, description="share by which the first five grow, if labels are few")
    light: Share = Field(0, description="largest change of brightness and contrast")
    cutout: Share = Field(0, description="side of a square filled with the background, as a share of the side")
    flip: bool = Field(False, description="mirror half of the pictures, and average both views when predicting")
    noise: Amount = Field(0, description="deviation of Gaussian noise, added after standardisation and PCA")
    noise_fades: bool = Field(False, description="the noise falls linearly to zero")

    @property
    def bends(self) -> bool:
        return bool(self.rotate or self.skew or self.affine or self.elastic)

    def at(self, scarcity: float) -> Self:
        """Strong distortions stand in for missing labels, but blur the rare styles that more labels would show."""
        grown = {name: getattr(self, name) * (1 + self.boost * scarcity) for name in GEOMETRY}
        return self.model_copy(update=grown | {"affine": min(grown["affine"], 0.7), "strays": self.strays * scarcity})


class Convolution(Section):
    channels: Count
    size: Count = 3
    stride: Count = 1
    padding: int = Field(1, ge=0)
    pool: Count = 1
    pool_stride: int = Field(0, ge=0)  # 0: the size of the pool


class NetworkSettings(Section):
    dropout: Share = Field(0, description="share of the head's inputs dropped in training")


class LinearNetwork(NetworkSettings):
    kind: Literal["linear"] = "linear"


class LayeredSettings(NetworkSettings):
    activation: Activation = Field("relu", description="what follows each layer")
    width: Rate = Field(1, description="multiplies every layer's channels or units")


class HiddenNetwork(LayeredSettings):
    kind: Literal["hidden"] = "hidden"
    hidden: tuple[Count, ...] = Field((256,), min_length=1, description="units in each hidden layer")
    batch_norm: bool = Field(False, description="normalise each layer over the batch")


class ConvolutionalNetwork(LayeredSettings):
    kind: Literal["convolutional"] = "convolutional"
    convolutions: tuple[Convolution, ...] = Field(
        (Convolution(channels=16, size=5, stride=2), Convolution(channels=32, stride=2), Convolution(channels=64)),
        min_length=1,
        description="each has channels, size, stride, padding, pool and pool_stride",
    )
    hidden: tuple[Count, ...] = Field((), description="units in each hidden layer after the convolutions")
    batch_norm: bool = Field(True, description="normalise each layer over the batch")
    whiten: bool = Field(False, description="begin with a fixed layer that decorrelates 2x2 patches")
    global_pool: bool = Field(False, description="keep only each channel's largest value after the convolutions")


class SoftmaxHead(Section):
    kind: Literal["softmax"] = "softmax"
    smoothing: Share = Field(0, description="label smoothing")


class SigmoidHead(Section):
    kind: Literal["sigmoid"] = "sigmoid"


class SvmHead(Section):
    kind: Literal["svm"] = "svm"
    c: Rate = Field(2, description="weight of the squared hinge against w.w")


class OptimiserSettings(Section):
    l2: Amount = Field(0, description="adds l2 / 2 times the squared weights to the mean loss")


class Sgd(OptimiserSettings):
    kind: Literal["sgd"] = "sgd"
    rate: Rate = Field(0.05, description="learning rate")
    momentum: Share = Field(0.9, description="share of the last step that carries on")


class Adam(OptimiserSettings):
    kind: Literal["adam"] = "adam"
    rate: Rate = Field(0.001, description="learning rate")
    momentum: Share = Field(0.9, description="beta 1")
    memory: Share = Field(0.999, description="beta 2")


class Rmsprop(OptimiserSettings):
    kind: Literal["rmsprop"] = "rmsprop"
    rate: Rate = Field(0.001, description="learning rate")
    memory: Share = Field(0.9, description="decay of the mean squared gradient")


class Muon(OptimiserSettings):
    kind: Literal["muon"] = "muon"
    rate: Rate = Field(0.1, description="step of the inner layers, relative to the size of their weights")
    momentum: Share = Field(0.6, description="Nesterov momentum of the inner layers")
    head_rate: Rate = Field(0.01, description="Adam's rate for the head, the biases and batch norm")


class Pace(Section):
    decay: Literal["none", "linear"] = Field("linear", description="how the rate falls")
    warmup: Share = Field(0, description="share of the run over which the rate rises from zero")
    further: Rate = Field(0.2, description="share of the rate at which a saved model is trained further")


class Schedule(Pace):
    epochs: Amount = Field(1, description="passes over the training images")
    steps: int = Field(0, ge=0, description="length in updates, in place of epochs")
    min_steps: Count = Field(1, description="a floor under epochs, so that small data sets train long enough")
    batch: Count = Field(128, description="images per update")
    replay: Share = Field(0, description="share of a batch given to the hardest images of an earlier one")

    def length(self, images: int) -> int:
        return self.steps or max(self.min_steps, round(self.epochs * images / min(self.batch, images)))


class LabelsAlone(Section):
    kind: Literal["off"] = "off"


class SelfTraining(Section):
    kind: Literal["self-training"] = "self-training"
    steps: Count = Field(700, description="updates in which the guide learns to agree with itself on the pool")
    weight: Amount = Field(3, description="weight of the loss on unlabelled images")
    threshold: Amount = Field(0, description="a guess less probable than this is not used")


class PseudoLabel(Section):
    kind: Literal["pseudo-label"] = "pseudo-label"
    weight: Amount = Field(3.1, description="weight of the loss on unlabelled images")
    labels_epochs: Amount = Field(20, description="epochs on labels alone")
    ramp_epochs: Amount = Field(20, description="epochs over which the weight rises")
    labelled_passes: Count = Field(7, description="passes over the labelled images per pass over the unlabelled")
    copies: bool = Field(True, description="augment once, into one fixed copy per kind of distortion")


class Bag(Section):
    members: Count = Field(1, description="networks whose probabilities are averaged")
    bootstrap: bool = Field(True, description="each member draws its labelled images with replacement")
    vary: dict[str, tuple[bool | int | float | str, ...]] = Field(
        {}, description="settings, each with values that the members take in turn"
    )

    @model_validator(mode="after")
    def _has_values(self) -> Self:
        if not all(self.vary.values()):
            raise ValueError("each setting in bag.vary needs at least one value")
        return self


class Synthesis(Section):
    count: Count = Field(10_000, description="pictures drawn to learn from")
    real: Share = Field(0, description="share of them that are altered copies of real fields")


class ReaderNetwork(Section):
    kind: Literal["recogniser", "finder"] = Field("recogniser", description="reads a field, or finds writing on a page")
    width: Rate = Field(1, description="multiplies every layer's channels")


class ReaderSchedule(Pace):
    steps: Count = Field(1000, description="length in updates")
    batch: Count = Field(64, description="pictures per update; fewer when fields are wide")


class Method(Section):
    kind: Literal["softmax-regression", "sigmoid-regression", "backprop", "sigmoid-backprop"]
    rate: Rate = Field(0.1, description="learning rate")
    l2: Amount = Field(0, description="adds l2 / 2 times the squared weights to the mean loss")
    epochs: Count = Field(200, description="passes over the training images")
    batch: int = Field(0, ge=0, description="images per update; 0 is all of them")
    hidden: int = Field(0, ge=0, description="hidden units, for the two kinds of back-propagation")

    @model_validator(mode="after")
    def _hidden_applies(self) -> Self:
        if bool(self.hidden) != self.kind.endswith("backprop"):
            raise ValueError(f"method.hidden {'does not apply to' if self.hidden else 'is needed by'} {self.kind}")
        return self


Network = LinearNetwork | HiddenNetwork | ConvolutionalNetwork
Head = SoftmaxHead | SigmoidHead | SvmHead
Optimiser = Sgd | Adam | Rmsprop | Muon
Unlabelled = LabelsAlone | SelfTraining | PseudoLabel
