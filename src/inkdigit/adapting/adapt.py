"""Fine-tune a recogniser, check that it got no worse, and calibrate it again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from inkdigit.adapting.material import MOST_UNLABELLED, Material, as_written, omitted_separators, with_separators
from inkdigit.errors import InkdigitError, UsageError
from inkdigit.evaluation.trust import shifted, spelling
from inkdigit.images.pixels import Pixels
from inkdigit.models.card import Result, TrainingData
from inkdigit.models.outputs import UNREADABLE
from inkdigit.models.readers import ReaderModel
from inkdigit.reading.judging import Judge, log_odds
from inkdigit.reading.recognising import recognise
from inkdigit.reading.values import well_formed
from inkdigit.synthesis.chance import Chance
from inkdigit.synthesis.fields import Field, draw_field, varied
from inkdigit.synthesis.hands import Bank
from inkdigit.synthesis.sources import scanned_hand
from inkdigit.training.exporting import with_card
from inkdigit.training.tuning import tuned

GLYPHS = Path(__file__).with_name("mnist_glyphs.npz")
FEWEST, HELD_BACK, MOST_HELD_BACK = 10, 0.2, 300
STEPS, ROUNDS = 300, 2  # in each round the last one's model guesses the unlabelled crops
DRAWN, COPIES, MOST_COPIES = (
    5000,
    7000,
    60,
)  # drawn fields against forgetting; altered copies of the user's, and of each
BELIEVED = 0.5  # a less probable guess is not learned from
CHECKS, MAY_FORGET = 600, 0.04  # drawn fields that show forgetting, and the share of them that may be lost
PRIOR_LABELS = 20  # the old calibration counts as this many labels


@dataclass(frozen=True)
class Adapted:
    model: ReaderModel
    report: list[str]


@dataclass(frozen=True)
class _Score:
    right: np.ndarray
    odds: np.ndarray  # of the chosen texts
    surprise: float  # mean negative log-probability of the labels


def adapt(base: ReaderModel, material: Material, digits_only: bool = False, seed: int = 0) -> Adapted:
    chance, labelled, pool = Chance(seed), list(material.labelled), list(material.unlabelled)
    if len(labelled) + len(pool) < FEWEST:
        raise UsageError(f"adapting needs at least {FEWEST} numbers, and there are {len(labelled) + len(pool)}")
    labelled = _with_true_texts(labelled, base, digits_only)
    chance.shuffle(labelled)
    chance.shuffle(pool)
    count = min(round(HELD_BACK * len(labelled)), MOST_HELD_BACK) if len(labelled) >= FEWEST else 0
    held, labelled = labelled[:count], labelled[count:]
    # With few labels to check by, some unlabelled crops stay unseen too, to show how much surer the model became.
    count = min(len(pool) // 10, MOST_HELD_BACK) * (len(held) < PRIOR_LABELS)
    unseen, pool = [Field(crop, "") for crop in pool[:count]], pool[count : count + MOST_UNLABELLED]
    with np.load(GLYPHS) as glyphs:
        bank = Bank([(0.5, scanned_hand(glyphs["images"], glyphs["labels"]))])
    drawn = [draw_field(bank, chance) for _ in range(DRAWN + CHECKS)]
    checks, drawn = drawn[:CHECKS], drawn[CHECKS:]
    model = base
    for number in range(1, ROUNDS + 1):
        own = labelled * 2 + list(_guessed(pool, model))
        if not own:
            raise InkdigitError("none of the pictures could be read well enough to learn from; label some of them")
        copies = [varied(chance.choice(own), chance) for _ in range(min(COPIES, MOST_COPIES * len(own)))]
        model = tuned(model, drawn + copies, STEPS, f"adapting, round {number} of {ROUNDS}", seed + number)
    before, after = (_score(one, held + unseen, digits_only, len(held)) for one in (base, model))
    knew, knows = (_score(one, checks, False, CHECKS).right.mean() for one in (base, model))
    report = [f"drawn numbers of every kind: {knew:.1%} right before, {knows:.1%} after"]
    if held:
        report.insert(
            0, f"{len(held)} labels held back: {before.right.mean():.1%} right before, {after.right.mean():.1%} after"
        )
    # A few labels can lose one by luck, so a lower count must come with less belief in the labels too.
    if knows < knew - MAY_FORGET or (after.right.sum() < before.right.sum() and after.surprise > before.surprise):
        raise InkdigitError(f"the adapted model is worse, so it was not kept ({'; '.join(report)}); check the labels")
    used = TrainingData(name="a user's own numbers", labelled=len(labelled), unlabelled=len(pool))
    results = (Result(data="held-back labels", count=len(held), accuracy=float(after.right.mean())),) if held else ()
    trust = base.card.trust
    if len(before.odds):
        expected = float(np.mean(1 / (1 + np.exp(-trust.slope * before.odds - trust.shift))))
        trust = shifted(trust, after.odds, (after.right.sum() + PRIOR_LABELS * expected) / (len(held) + PRIOR_LABELS))
    card = replace(model.card, data=(*base.card.data, used), results=results, trust=trust, history=())
    return Adapted(ReaderModel(with_card(model.content, card)), report)


def _with_true_texts(fields: list[Field], model: ReaderModel, digits_only: bool) -> list[Field]:
    readings = recognise([field.pixels for field in fields], model)
    if digits_only:
        return [
            Field(f.pixels, with_separators(f.text, r) if f.text.isdigit() else f.text)
            for f, r in zip(fields, readings, strict=True)
        ]
    if omitted := omitted_separators(fields, readings):
        raise UsageError(
            f"{omitted} labels leave out a point or comma that is written; add them, or give --digits-only"
        )
    return [
        Field(field.pixels, as_written(field.text, reading)) for field, reading in zip(fields, readings, strict=True)
    ]


def _guessed(crops: Sequence[Pixels], model: ReaderModel) -> Iterator[Field]:
    judge = Judge(model.card.trust)
    for crop, reading in zip(crops, recognise(crops, model), strict=True):
        text, probability = judge.choice(reading)
        if probability > BELIEVED and well_formed(text):
            yield Field(crop, text)


def _score(model: ReaderModel, fields: Sequence[Field], digits_only: bool, labelled: int) -> _Score:
    """The first `labelled` of the fields have labels."""
    judge, readings = Judge(model.card.trust), recognise([field.pixels for field in fields], model)

    def same(text: str, label: str) -> bool:
        return (
            UNREADABLE in text if UNREADABLE in label else spelling(text, digits_only) == spelling(label, digits_only)
        )

    pairs = list(zip(fields[:labelled], readings, strict=False))
    beliefs = [sum(p for text, p in reading.texts.items() if same(text, field.text)) for field, reading in pairs]
    right = np.array([same(reading.text, field.text) for field, reading in pairs], bool)
    odds = np.array([log_odds(*judge.choice(reading)) for reading in readings])
    return _Score(right, odds, float(-np.log(np.add(beliefs, 0.01)).sum() / max(labelled, 1)))
