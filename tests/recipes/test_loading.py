import pytest
from pydantic import ValidationError

from inkdigit import InkdigitError
from inkdigit.exports.descriptions import describe_recipe
from inkdigit.recipes.loading import load_any_recipe, parse_grid, parse_settings, recipe_names


@pytest.mark.parametrize("name", recipe_names())
def test_a_shown_recipe_loads_back_the_same(tmp_path, name):
    path = tmp_path / f"{name}.toml"
    path.write_text(describe_recipe(load_any_recipe(name)))
    assert load_any_recipe(path) == load_any_recipe(name)


def test_a_file_and_settings_fill_the_same_schema(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "quick"\n[head]\nkind = "svm"\nc = 5\n')
    from_settings = load_any_recipe("quick", parse_settings(["head.c=5", "head=svm", "name=mine", 'description=""']))
    assert load_any_recipe(tmp_path / "mine.toml") == from_settings
    assert from_settings.head.c == 5


def test_a_recipe_cannot_be_changed():
    with pytest.raises(ValidationError):
        load_any_recipe("quick").optimiser.rate = 1


def test_asking_for_epochs_overrides_a_length_in_steps():
    assert load_any_recipe("convnet", {"schedule.epochs": 2}).schedule.length(500) == 20


def test_another_optimiser_does_not_inherit_the_rate():
    assert load_any_recipe("quick", {"optimiser": "adam"}).optimiser.rate == 0.001


@pytest.mark.parametrize(
    ("name", "setting", "message"),
    [
        ("quick", "optimizer.rate=1", "unknown setting optimizer.rate; did you mean optimiser.rate"),
        ("quick", "epochs=3", "did you mean schedule.epochs"),
        ("quick", "head.c=3", "head.c does not apply to head=softmax"),
        ("quick", "head=svn", "head must be one of"),
        ("quick", "schedule.batch=0", "schedule.batch: input should be greater"),
        ("quick", "preprocess.pca=20", "preprocess.pca does not apply"),
        ("digits", "augment.flip=true", "would mirror digits"),
        ("logistic-gd", "head=svm", "head does not apply"),
        ("gsc", "augment.rotate=5", "augment.rotate does not apply"),
        ("quik", "head=svm", "no such recipe; did you mean quick"),
        ("quick", "head", "KEY=VALUE"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(name, setting, message):
    with pytest.raises(InkdigitError, match=message):
        load_any_recipe(name, parse_settings([setting]))


@pytest.mark.parametrize("text", ["bag.vary.head.c=[1,2]", "bag.vary={head.c=[1,2]}", 'bag.vary={"head.c"=[1,2]}'])
def test_members_settings_may_be_spelt_three_ways(text):
    assert load_any_recipe("svm-mnist", parse_settings([text])).bag.vary == {"head.c": (1, 2)}


def test_a_newer_recipe_says_so(tmp_path):
    (tmp_path / "a.toml").write_text("version = 99")
    with pytest.raises(InkdigitError, match="newer"):
        load_any_recipe(tmp_path / "a.toml")


def test_grid_values_may_be_words_numbers_or_lists():
    grid = parse_grid(["head=svm,softmax", "optimiser.rate=0.1,1e-2", "network.hidden=[8],[8,8]"])
    assert grid == {"head": ["svm", "softmax"], "optimiser.rate": [0.1, 0.01], "network.hidden": [[8], [8, 8]]}


def test_choices_may_be_typed_in_any_case(tmp_path):
    (tmp_path / "Mine.toml").write_text('extends = "MLP"\ndescription = "As Typed"\n[head]\nkind = "SVM"\n')
    recipe = load_any_recipe(tmp_path / "Mine.toml")
    assert (recipe.name, recipe.description, recipe.head.kind) == ("Mine", "As Typed", "svm")
    assert load_any_recipe("Quick") == load_any_recipe("quick")
