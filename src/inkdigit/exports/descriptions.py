"""Recipes, cards, data sets and tables as plain text."""

import json
from collections.abc import Sequence
from typing import get_args

import numpy as np
import tomli_w

from inkdigit.datasets.dataset import Dataset
from inkdigit.models.card import Card, ReaderCard
from inkdigit.recipes.loading import KINDS, load_any_recipe, recipe_names, section_kinds
from inkdigit.recipes.schema import AnyRecipe


def text_table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def describe_recipes() -> str:
    """The named recipes, and then every setting."""
    recipes = [["recipe", ""], *([name, load_any_recipe(name).description] for name in recipe_names())]
    settings: dict[str, tuple[list[str], str]] = {}
    for recipe in KINDS.values():
        for name, field in recipe.model_fields.items():
            sections = section_kinds(recipe, name)
            kinds = [
                k for s in sections if "kind" in s.model_fields for k in get_args(s.model_fields["kind"].annotation)
            ]
            if kinds or field.description:
                earlier = settings[name][1].split(" | ") if name in settings else []
                settings[name] = [], field.description or " | ".join(dict.fromkeys(earlier + kinds))
            for section in sections:
                own = [section.model_fields["kind"].default] if len(sections) > 1 else []
                for key, inner in section.model_fields.items():
                    if key != "kind":
                        known = settings.setdefault(f"{name}.{key}", ([], inner.description or ""))[0]
                        known.extend(kind for kind in own if kind not in known)
    rows = [[key, meaning + (f" ({', '.join(kinds)})" if kinds else "")] for key, (kinds, meaning) in settings.items()]
    return text_table(recipes) + "\n" + text_table([["setting", ""], *rows])


def describe_recipe(recipe: AnyRecipe) -> str:
    """Every setting, as a TOML file that `--recipe` takes."""
    return tomli_w.dumps(recipe.model_dump(exclude={"name"}))


def describe_card(card: Card | ReaderCard) -> str:
    rows = [["task", f"{card.task}, model format {card.format_version}"]]
    if card.task == "classifier":
        rows.append(["classes", ", ".join(map(str, card.classes))])
        rows.append(["input", f"{card.preprocessing.kind}, {'x'.join(map(str, card.preprocessing.shape))}"])
    elif card.alphabet:
        rows.append(["alphabet", card.alphabet])
    rows.append(["recipe", f"{card.recipe.get('name')}, seed {card.seed}, {card.steps:,} updates"])
    for data in card.data:
        counts = f"{data.labelled:,} labelled" + (f" and {data.unlabelled:,} unlabelled" if data.unlabelled else "")
        rows.append(["trained on", f"{data.name}: {counts}" + (f". {data.credit}" if data.credit else "")])
    rows += [["result", f"{result.accuracy:.2%} of {result.count:,} on {result.data}"] for result in card.results]
    if card.task == "classifier" and (calibration := card.calibration).data:
        rows.append(["calibration", f"on {calibration.data}; readings are accepted from {calibration.accept_from}"])
    if card.task == "recogniser" and card.trust.data:
        rows.append(["calibration", f"on {card.trust.data}"])
    rows += [["note", note] for note in card.notes]
    sections = {name: value for name, value in card.recipe.items() if isinstance(value, dict)}
    for name, section in sections.items():
        if changed := " ".join(f"{key}={json.dumps(value)}" for key, value in section.items() if value):
            rows.append([name, changed.replace('"', "")])
    return text_table(rows)


def describe_data(data: Dataset) -> str:
    shapes = {data.images.shape[1:]} if isinstance(data.images, np.ndarray) else {i.shape for i in data.images}
    size = "x".join(map(str, next(iter(shapes)))) if len(shapes) == 1 else "mixed sizes"
    unlabelled, *counts = np.bincount(data.targets + 1, minlength=len(data.classes) + 1)
    rows = [[str(label), f"{count:,}"] for label, count in zip(data.classes, counts, strict=True)]
    rows += [["(no label)", f"{unlabelled:,}"]] * bool(unlabelled)
    heading = f"{data.name}{f', {data.part} part' if data.part else ''}: {len(data):,} images ({size})"
    return f"{heading}, {len(data.classes)} classes\n{text_table([['class', 'images'], *rows])}"
