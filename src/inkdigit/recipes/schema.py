"""The kinds of recipe, and the rules that span their sections."""

from typing import Literal, Self

from pydantic import Field, model_validator

from inkdigit.recipes import sections
from inkdigit.recipes.sections import Section

RECIPE_VERSION = 1


class Heading(Section):
    version: Literal[1] = 1
    name: str = ""
    description: str = ""


class Hardware(Section):
    device: Literal["auto", "cpu", "cuda", "mps"] = Field("auto", description="auto takes CUDA or MPS when present")
    precision: Literal["auto", "float32"] = Field("auto", description="auto takes bfloat16 where the hardware has it")


class RecipeSettings(Heading):
    split: sections.Split = Field(default_factory=sections.Split)
    preprocess: sections.Preprocess = Field(default_factory=sections.Preprocess)
    bag: sections.Bag = Field(default_factory=sections.Bag)


class ClassifierRecipe(Hardware, RecipeSettings):
    """A network trained by the torch loop."""

    kind: Literal["classifier"] = "classifier"
    augment: sections.Augment = Field(default_factory=sections.Augment)
    network: sections.Network = Field(default_factory=sections.ConvolutionalNetwork, discriminator="kind")
    head: sections.Head = Field(default_factory=sections.SoftmaxHead, discriminator="kind")
    optimiser: sections.Optimiser = Field(default_factory=sections.Muon, discriminator="kind")
    schedule: sections.Schedule = Field(default_factory=sections.Schedule)
    unlabelled: sections.Unlabelled = Field(default_factory=sections.SelfTraining, discriminator="kind")

    @model_validator(mode="after")
    def _settings_apply(self) -> Self:
        if self.network.kind == "convolutional" and self.preprocess.pca:
            raise ValueError("preprocess.pca does not apply to a convolutional network")
        if self.network.kind == "convolutional" and self.preprocess.kind == "gsc":
            raise ValueError("preprocess=gsc does not apply to a convolutional network; set network=hidden too")
        if self.augment.flip and self.preprocess.kind != "picture":
            raise ValueError("augment.flip would mirror digits; it applies only with preprocess=picture")
        if self.preprocess.kind == "gsc":
            for key, value in self.augment:
                if value and not key.startswith("noise"):
                    raise ValueError(f"augment.{key} does not apply to GSC bits")
        return self


class ReferenceRecipe(RecipeSettings):
    """One of the methods that are written out in plain NumPy."""

    kind: Literal["reference"] = "reference"
    method: sections.Method


class ReaderRecipe(Hardware, Heading):
    """One of the reader's networks, trained by the torch loop on drawn pictures."""

    kind: Literal["reader"] = "reader"
    synthesis: sections.Synthesis = Field(default_factory=sections.Synthesis)
    network: sections.ReaderNetwork = Field(default_factory=sections.ReaderNetwork)
    optimiser: sections.Optimiser = Field(default_factory=sections.Muon, discriminator="kind")
    schedule: sections.ReaderSchedule = Field(default_factory=sections.ReaderSchedule)

    @model_validator(mode="after")
    def _settings_apply(self) -> Self:
        if self.network.kind == "finder" and self.synthesis.real:
            raise ValueError("synthesis.real does not apply to network=finder")
        return self


Recipe = ClassifierRecipe | ReferenceRecipe  # those that fit a classifier to a data set
AnyRecipe = Recipe | ReaderRecipe
