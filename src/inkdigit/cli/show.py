"""`inkdigit show`."""

import sys
from pathlib import Path

from inkdigit.cli.messages import Output, report_problems, say
from inkdigit.errors import UsageError
from inkdigit.saving import check_output, replace_file


def show(thing: str | None = None, /, *, output: Output = None) -> int:
    """Describe a data set, a model or a recipe. Alone, list the recipes and their settings.

    Parameters
    ----------
    thing
        Data, an .onnx file, a recipe's name, or a TOML file; recogniser and finder are the shipped models.
    output
        Where a data set's contact sheet goes, as .png. The default is a temporary file.
    """
    from tempfile import mkdtemp

    from inkdigit.datasets.folders import CONTACT_SHEET
    from inkdigit.datasets.loading import load_dataset
    from inkdigit.evaluation.contact_sheet import data_sheet
    from inkdigit.exports import descriptions
    from inkdigit.models.readers import SHIPPED, load_any
    from inkdigit.recipes.loading import load_any_recipe, recipe_names

    path = Path(thing or "")
    if thing is None:
        text = descriptions.describe_recipes()
    elif path.suffix.lower() == ".onnx":
        text = descriptions.describe_card(load_any(path).card)
    elif thing in SHIPPED and not path.exists():
        text = descriptions.describe_card(load_any(SHIPPED[thing]).card)
    elif path.suffix.lower() == ".toml" or (thing in recipe_names() and not path.exists()):
        text = descriptions.describe_recipe(load_any_recipe(thing))
    else:
        check_output(output, (".png",), [thing])
        if output and output.name != CONTACT_SHEET and output.resolve().is_relative_to(path.resolve()):
            raise UsageError(f"{output}: lies inside {thing}, where it is or would be data; choose another folder")
        data = load_dataset(thing)
        sys.stdout.write(descriptions.describe_data(data))
        sheet = output or Path(mkdtemp(prefix="inkdigit-"), CONTACT_SHEET)
        replace_file(sheet, data_sheet(data))
        say(f"contact sheet: {sheet}")
        return report_problems(data.problems)
    if output:
        raise UsageError("--output applies only to a data set's contact sheet")
    sys.stdout.write(text)
    return 0
