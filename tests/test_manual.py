"""Runs the examples in the README and the manual, page by page, with training cut short."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from inkdigit.cli.main import app
from inkdigit.forms.schema import read_form_file

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SHORT = ["--set", "schedule.steps=5", "--set", "schedule.batch=16"]
ADAPTING = {"STEPS": 2, "ROUNDS": 1, "DRAWN": 60, "COPIES": 60, "CHECKS": 20, "MAY_FORGET": 1}
RUNNABLE = [page for page in PAGES if re.search(r"^(inkdigit |```python)", page.read_text("utf-8"), re.MULTILINE)]


@pytest.fixture
def desk(tmp_path, monkeypatch, mnist, scan, save):
    """A folder with all that the examples name."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    for index, (digit, label) in enumerate(zip(mnist.x_train[:120], mnist.y_train, strict=False)):
        save(tmp_path / f"mnist/{label}/{index}.png", digit)
        save(tmp_path / f"scans/{label}/{index}.png", scan(digit))
        save(tmp_path / f"crops/{index}.png", scan(digit))
    Path("crops/labels.csv").write_text("file,text\n" + "".join(f"{i}.png,{mnist.y_train[i]}\n" for i in range(120)))
    for name, value in ADAPTING.items():
        monkeypatch.setattr(f"inkdigit.adapting.adapt.{name}", value)


def fill_in(labels):
    """As a person would: each scan's folder is its digit."""
    labels.write_text(re.sub(r"png,,(\d)/", r"png,\1,\1/", labels.read_text()))


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_examples_run(page, desk, cli, mnist):
    names = vars(mnist) | {"x_more": mnist.x_test, "y_more": mnist.y_test}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code.replace('recipe="quick"', 'recipe="linear"'), names)
        elif language == "toml":
            Path("mine.toml" if code.startswith("# mine.toml") else "shown.toml").write_text(code)
            assert "[[field]]" not in code or read_form_file(Path("shown.toml")).field
        for words in (
            shlex.split(line, comments=True)[1:] for line in code.splitlines() if line.startswith("inkdigit ")
        ):
            if words[0] == "serve" or "DATA_FOLDER" in words or "--scheduler" in words:  # these have tests of their own
                app.parse_args(words, exit_on_error=False)
                continue
            short = SHORT + ["--set", "unlabelled.steps=5"] * ("--unlabelled" in words) + ["--jobs", 1]
            result = cli(*words, *short * (words[0] in ("train", "sweep")))
            assert result.status == 0, (words, result.err)
            if words[0] == "suggest":
                fill_in(Path(words[-1], "labels.csv"))


def test_the_readme_shows_what_its_first_example_gives(cli):
    result = cli("read", ROOT / "examples/logbook.jpg")
    assert result.out.replace("?", "") == "1 4.2 -3 8\n2 0 11\n3 17.5 2 9\n4 0.6 -5 4\n"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md", ROOT / "CREDITS.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion_knows_the_commands_and_options(cli, shell):
    script = cli("completion", shell).out
    assert all(word in script for word in ("suggest", "max-error", "scheduler"))
