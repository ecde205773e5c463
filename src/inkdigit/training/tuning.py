"""Train a recogniser a little further, on a given mix of fields."""

from collections.abc import Iterable
from dataclasses import replace

from inkdigit.models.readers import ReaderModel
from inkdigit.recipes.loading import load_any_recipe, recipe_for_start
from inkdigit.synthesis.fields import Field
from inkdigit.training.exporting import export_reader, stored_weights
from inkdigit.training.hardware import choose_device
from inkdigit.training.loop import Stage
from inkdigit.training.readers import samples, train_network
from inkdigit.training.strips import Strips

# Smaller batches and a higher rate learn a new hand sooner, and forget others sooner.
SETTINGS = {"schedule.batch": 40, "schedule.further": 0.2, "schedule.warmup": 0.1}
KEPT = 0.2  # share of the old weights that is mixed back in, against forgetting


def tuned(model: ReaderModel, fields: Iterable[Field], steps: int, title: str, seed: int) -> ReaderModel:
    recipe = load_any_recipe(recipe_for_start(model.card.recipe), SETTINGS | {"schedule.steps": steps})
    assert recipe.kind == "reader"
    strips = Strips(fields)
    (start,) = stored_weights(model.content)
    network, _ = train_network(recipe, strips, Stage(title, seed, choose_device("auto")), start, settled=True)
    learned = network.cpu().state_dict()
    network.load_state_dict({name: learned[name].lerp(weight, KEPT) for name, weight in start.items()}, strict=False)
    return ReaderModel(
        export_reader(
            network,
            replace(model.card, steps=model.card.steps + steps),
            samples(strips, recipe.schedule.batch),
        )
    )
