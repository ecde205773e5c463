"""Run a reader recipe: draw its pictures from the sets in a data folder, train, and write the card."""

from pathlib import Path

from inkdigit.errors import UsageError
from inkdigit.models.card import ReaderCard, TrainingData
from inkdigit.models.outputs import ALPHABET
from inkdigit.models.readers import ReaderModel
from inkdigit.progress import track
from inkdigit.recipes.schema import ReaderRecipe
from inkdigit.synthesis import sources
from inkdigit.synthesis.chance import Chance
from inkdigit.synthesis.fields import draw_field, varied
from inkdigit.synthesis.pages import draw_tile
from inkdigit.training.checkpoints import Checkpoint
from inkdigit.training.exporting import export_reader, stored_weights
from inkdigit.training.hardware import choose_device
from inkdigit.training.loop import Stage
from inkdigit.training.readers import Lessons, samples, train_network
from inkdigit.training.strips import Strips
from inkdigit.training.tiles import Tiles


def fit_reader(
    recipe: ReaderRecipe, folder: Path, seed: int, start: ReaderModel | None = None, checkpoints: Path | None = None
) -> ReaderModel:
    """With `checkpoints`, the same call resumes, after drawing the same pictures again."""
    if seed < 0:
        raise UsageError(f"the seed must not be negative, as {seed} is")
    task, chance = recipe.network.kind, Chance(seed)
    if start and start.card.task != task:
        raise UsageError(f"{start.name}: a {start.card.task}, but the recipe trains a {task}")
    bank, data = sources.load_bank(folder)
    counted = track(range(recipe.synthesis.count), "drawing", recipe.synthesis.count)
    lessons: Lessons
    if task == "finder":
        lessons = Tiles(draw_tile(bank, chance) for _ in counted)
    else:
        share = recipe.synthesis.real
        real = [f for f in sources.load_fields(folder / sources.REAL) if not sources.held_out(f.text)] if share else []
        data += [TrainingData(name=sources.REAL, labelled=len(real), credit=sources.CREDITS[sources.REAL])] * bool(real)
        lessons = Strips(
            varied(chance.choice(real), chance) if chance.maybe(share) else draw_field(bank, chance) for _ in counted
        )
    run = (recipe.model_dump_json(), str(seed), repr(data), memoryview(start.content if start else b""))
    checkpoint = Checkpoint(checkpoints, "").within(*run) if checkpoints else None
    stage = Stage("training", seed, choose_device(recipe.device), checkpoint)
    network, history = train_network(recipe, lessons, stage, stored_weights(start.content)[0] if start else None)
    if checkpoint:
        checkpoint.clear()
    card = ReaderCard(
        task=task,
        alphabet=ALPHABET if task == "recogniser" else "",
        recipe=recipe.model_dump(),
        seed=seed,
        steps=recipe.schedule.steps + (start.card.steps if start else 0),
        data=tuple(dict.fromkeys((*(start.card.data if start else ()), *data))),
        history=tuple(history),
    )
    return ReaderModel(export_reader(network.cpu(), card, samples(lessons, recipe.schedule.batch)))
