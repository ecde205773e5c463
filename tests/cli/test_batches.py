import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

from inkdigit.reading import batches, journal
from inkdigit.reading.scans import Part

EXAMPLES = Path(__file__).parents[2] / "examples"
INKDIGIT = [sys.executable, "-m", "inkdigit"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(EXAMPLES, "examples")


@pytest.fixture
def reading(monkeypatch):
    """The names of the files that are decoded. Ctrl-C comes at the one that `stop_at` names."""

    class Names(list):
        stop_at = None

    names, scans = Names(), Part.scans

    def spy(part, *arguments):
        if part.name == names.stop_at:
            raise KeyboardInterrupt
        names.append(Path(part.name).name)
        return scans(part, *arguments)

    monkeypatch.setattr(Part, "scans", spy)
    return names


@pytest.fixture
def many():
    Path("many").mkdir()
    for number in range(150):
        shutil.copy(EXAMPLES / "logbook.jpg", f"many/{number}.jpg")
    return "many"


def contents(name):
    if not name.endswith("xlsx"):
        return Path(name).read_bytes()
    with zipfile.ZipFile(name) as book:
        return {part: book.read(part) for part in book.namelist() if not part.startswith("docProps")}


@pytest.mark.parametrize("output", ["a.json", "a.xlsx"])
@pytest.mark.parametrize("form", [(), ("--form", "examples/exam.toml")])
def test_an_interrupted_read_goes_on_and_gives_the_same_file(cli, reading, output, form):
    files = ("examples/covers/3.jpg", "examples/logbook.jpg", "examples/covers/1.jpg", "examples/covers/2.jpg")
    command = ("read", *files, *form, "--jobs", 1, "-o", output)
    cli(*command)
    whole, reading.stop_at = contents(output), files[-1]
    assert cli(*command).status == 130
    assert contents(output) == whole
    Path(output).unlink()
    reading[:], reading.stop_at = [], None
    assert "going on" in cli(*command).err
    assert reading == ["2.jpg"]
    assert contents(output) == whole
    assert sorted(os.listdir()) == [output, "examples"]


@pytest.mark.parametrize(
    ("options", "again"), [((), ["2.jpg", "3.jpg"]), (("--max-error", 0.1), ["1.jpg", "2.jpg", "3.jpg"])]
)
def test_a_changed_file_or_setting_is_read_again(cli, reading, options, again):
    reading.stop_at, command = (
        os.path.join("examples/covers", "3.jpg"),
        ("read", "examples/covers", "--jobs", 1, "-o", "a.txt"),
    )
    cli(*command)
    shutil.copy(EXAMPLES / "seven.jpg", "examples/covers/2.jpg")
    reading[:], reading.stop_at = [], None
    assert cli(*command, *options).status == 0
    assert reading == again


def test_a_killed_read_leaves_the_old_file_and_goes_on(cli, many, reading):
    Path("a.json").write_text("old")
    with subprocess.Popen([*INKDIGIT, "read", many, "-o", "a.json"], stdout=subprocess.PIPE) as process:
        while process.poll() is None and not (
            os.path.exists("a.json.progress") and os.path.getsize("a.json.progress") > 16384
        ):
            time.sleep(0.01)
        time.sleep(0.2)
        process.kill()
        assert process.stdout.read() == b""  # which returns only once its other processes have ended too
    assert Path("a.json").read_text() == "old"
    assert cli("read", many, "--jobs", 1, "-o", "a.json").status == 0
    assert 0 < len(reading) < 150
    pages = [json.loads(line) for line in Path("a.json").read_text().splitlines()]
    assert [Path(page["source"]).stem for page in pages] == list(map(str, range(150)))
    assert sorted(os.listdir()) == ["a.json", "examples", "many"]


def test_a_page_comes_out_before_the_next_is_read_and_a_closed_pipe_ends_quietly():
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    command = [*INKDIGIT, "read", "examples/seven.jpg", "later.jpg", "--format", "json"]
    os.mkfifo("later.jpg")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=buffered) as process:
        assert json.loads(process.stdout.readline())["numbers"][0]["text"] == "7"
        process.stdout.close()
        Path("later.jpg").write_bytes((EXAMPLES / "seven.jpg").read_bytes())
        assert (process.stderr.read(), process.wait()) == (b"", 1)


def test_a_file_that_is_no_journal_is_left_alone(cli):
    Path("a.txt.progress").write_text("my notes, " * 100)
    result = cli("read", "examples/seven.jpg", "-o", "a.txt")
    assert (result.status, Path("a.txt.progress").read_text()) == (1, "my notes, " * 100)
    assert "not inkdigit's" in result.err


def test_parcels_of_any_size_give_the_same_pages(cli, monkeypatch):
    one_by_one = cli("read", "examples", "--format", "json", "--jobs", 1)
    monkeypatch.setattr(batches, "FEWEST_PARCELS", 1)
    monkeypatch.setattr(journal, "EVERY", 0)
    assert cli("read", "examples", "-o", "a.json").status == 0
    assert Path("a.json").read_text() == one_by_one.out
    assert not Path("a.json.progress").exists()
