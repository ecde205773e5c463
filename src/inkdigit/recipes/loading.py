"""Recipes from names, TOML files and KEY=VALUE settings, all through the same validation."""

import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from inkdigit.errors import InkdigitError, UsageError
from inkdigit.files import PathLike, read_toml
from inkdigit.recipes.schema import RECIPE_VERSION, AnyRecipe, ClassifierRecipe, ReaderRecipe, Recipe, ReferenceRecipe

DEFAULT = "digits"
NAMED = Path(__file__).parent / "named"
KINDS: dict[str, type[AnyRecipe]] = {
    "classifier": ClassifierRecipe,
    "reference": ReferenceRecipe,
    "reader": ReaderRecipe,
}
# When a section changes kind these mean something else, or nothing, so they go back to the new kind's defaults.
TIED_TO_KIND = {"rate", "momentum", "memory", "hidden", "batch_norm"}


def recipe_names() -> list[str]:
    return sorted(path.stem for path in NAMED.glob("*.toml"))


def load_recipe(source: PathLike | AnyRecipe, settings: Mapping[str, Any] | None = None) -> Recipe:
    """The recipe of a classifier."""
    recipe = load_any_recipe(source, settings)
    if recipe.kind == "reader":
        raise UsageError(f"recipe {recipe.name} trains the reader and not a classifier; only `inkdigit train` runs it")
    return recipe


def load_any_recipe(source: PathLike | AnyRecipe, settings: Mapping[str, Any] | None = None) -> AnyRecipe:
    """A named recipe or a TOML file, with `settings` (dotted keys) laid over it."""
    recipe = source if isinstance(source, AnyRecipe) else _from_file(_locate(source))
    return validate(_overlay(recipe.model_dump(), settings), f"recipe {recipe.name}") if settings else recipe


def recipe_for_start(stored: Mapping[str, Any] | None) -> AnyRecipe:
    """The recipe of a run that names none: the default, or that of the model being trained further."""
    return validate(stored, "the model's recipe") if stored else load_recipe(DEFAULT)


def parse_value(text: str) -> Any:
    """A TOML value, or else the text itself, so that words need no quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text.strip()


def parse_settings(pairs: Iterable[str]) -> dict[str, Any]:
    return {key: parse_value(value) for key, value in map(split_pair, pairs)}


def parse_grid(pairs: Iterable[str]) -> dict[str, list[Any]]:
    """KEY=A,B,C, where a value may itself be a list: network.hidden=[64],[64,64]."""
    grid: dict[str, list[Any]] = {}
    for key, text in map(split_pair, pairs):
        values = parse_value(f"[{text}]")
        grid.setdefault(key, []).extend(values if isinstance(values, list) else map(parse_value, text.split(",")))
    return grid


def split_pair(pair: str) -> tuple[str, str]:
    key, equals, value = pair.partition("=")
    if not (equals and key.strip() and value.strip()):
        raise UsageError(f"{pair}: a setting is written KEY=VALUE, as in head=svm")
    return key.strip(), value


def flatten(table: Mapping[str, Any]) -> dict[str, Any]:
    """{"head": {"c": 2}} as {"head.c": 2}."""
    flat: dict[str, Any] = {}
    for name, value in table.items():
        is_section = isinstance(value, dict) and "." not in name
        flat |= {f"{name}.{key}": inner for key, inner in value.items()} if is_section else {name: value}
    return flat


def section_kinds(recipe: type[AnyRecipe], section: str) -> list[type[BaseModel]]:
    """The classes that may fill a section; none for a plain setting."""
    annotation = recipe.model_fields[section].annotation if section in recipe.model_fields else None
    return [c for c in get_args(annotation) or [annotation] if isinstance(c, type) and issubclass(c, BaseModel)]


def validate(table: Mapping[str, Any], origin: str) -> AnyRecipe:
    version, kind = table.get("version"), str(table.get("kind", "classifier"))
    if isinstance(version, int) and version > RECIPE_VERSION:
        raise InkdigitError(f"{origin}: recipe version {version} is newer than this inkdigit reads; upgrade inkdigit")
    if kind not in KINDS:
        raise UsageError(f"{origin}: kind must be {' or '.join(KINDS)}, not {kind}")
    try:
        return KINDS[kind].model_validate(table)
    except ValidationError as error:
        raise UsageError(f"{origin}: {_explain(error, KINDS[kind])}") from None


def _word(value: Any) -> Any:
    """Every choice in a recipe is a word in lower case, however it was typed."""
    return value.strip().lower() if isinstance(value, str) else value


def _locate(source: PathLike) -> Path:
    if (name := _word(str(source))) in recipe_names():
        return NAMED / f"{name}.toml"
    if Path(source).suffix or Path(source).is_file():
        return Path(source)
    raise UsageError(f"{source}: no such recipe{_suggest(str(source), recipe_names())} `inkdigit show` lists them")


def _from_file(path: Path) -> AnyRecipe:
    table = read_toml(path, UsageError)
    base, kind = _word(table.pop("extends", None)), _word(table.get("kind", "classifier"))
    if base is None:
        start = {"kind": kind} if kind != "classifier" else ClassifierRecipe().model_dump()
    elif base in recipe_names():
        start = load_any_recipe(base).model_dump()
    else:
        raise UsageError(f"{path}: extends must name a built-in recipe{_suggest(str(base), recipe_names())}")
    return validate(_overlay(start, {"name": path.stem, "description": ""} | flatten(table)), str(path))


def _overlay(table: dict[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    recipe = KINDS.get(str(table["kind"]), ClassifierRecipe)
    # `head=svm` is short for `head.kind=svm`. Kinds go first, so that the order of settings does not matter.
    spelt = {f"{key}.kind" if section_kinds(recipe, key) else key: value for key, value in flatten(settings).items()}
    for key, value in sorted(spelt.items(), key=lambda item: not item[0].endswith(".kind")):
        name, dot, setting = key.partition(".")
        value = value if key in ("name", "description") else _word(value)
        if not dot:
            table[name] = value
            continue
        if not isinstance(section := table.setdefault(name, {}), dict):
            raise UsageError(f"{key}: {name} has no settings of its own")
        if setting == "kind" and section.get("kind") != value:
            for new in section_kinds(recipe, name):
                if "kind" in new.model_fields and get_args(new.model_fields["kind"].annotation) == (value,):
                    section = {k: v for k, v in section.items() if k in new.model_fields.keys() - TIED_TO_KIND}
        if key == "schedule.epochs" and "schedule.steps" not in spelt:
            section["steps"] = 0  # or a length in steps would silently win over the one just asked for
        if setting == "hidden" and name == "network" and isinstance(value, int):
            value = [value]
        if key.startswith("bag.vary."):
            setting, value = "vary", section.get("vary", {}) | {key.removeprefix("bag.vary."): value}
        if (name, setting) == ("bag", "vary") and isinstance(value, dict):
            value = flatten(value)  # TOML reads an unquoted optimiser.rate as a table within the table
        table[name] = section | {setting: value}
    return table


def _explain(error: ValidationError, recipe: type[AnyRecipe]) -> str:
    first = error.errors()[0]
    place, kind = [str(part) for part in first["loc"]], None
    if len(place) > 1 and len(section_kinds(recipe, place[0])) > 1:
        kind = place.pop(1)  # pydantic puts a section's kind into the path
    key = ".".join(place)
    if first["type"] == "value_error":
        return str(first["ctx"]["error"])
    if first["type"] == "union_tag_invalid":
        return f"{key} must be one of {first['ctx']['expected_tags']}, not {first['ctx']['tag']!r}"
    if first["type"] == "missing":
        return f"{key} is missing"
    if first["type"] != "extra_forbidden":
        return f"{key}: {first['msg'][0].lower()}{first['msg'][1:]}, not {first['input']!r}"
    if isinstance(first["input"], dict) and first["input"]:
        key += f".{next(iter(first['input']))}"
    if key in _all_keys(*KINDS.values()):
        return f"{key} does not apply to " + (f"{place[0]}={kind}" if kind else "this kind of recipe")
    known = _all_keys(recipe)
    return f"unknown setting {key}{_suggest(key, [k for k in known if k.endswith(f'.{key}')] or known, 0.4)}"


def _all_keys(*recipes: type[AnyRecipe]) -> list[str]:
    names = [(recipe, name) for recipe in recipes for name in recipe.model_fields]
    inner = [f"{name}.{key}" for recipe, name in names for c in section_kinds(recipe, name) for key in c.model_fields]
    return [name for _, name in names] + inner


def _suggest(word: str, choices: list[str], cutoff: float = 0.6) -> str:
    close = get_close_matches(word.lower(), choices, n=1, cutoff=cutoff)
    return f"; did you mean {close[0]}?" if close else "."
