import pytest


@pytest.fixture
def files(tmp_path, monkeypatch, sample, model_file, mnist, save):
    monkeypatch.chdir(tmp_path)
    picture = save(tmp_path / "good.png", mnist.x_test[0])
    for source in (sample, model_file, picture):
        content = source.read_bytes()
        for name, part in {"good": content, "empty": b"", "cut": content[: len(content) // 2], "text": b"hi"}.items():
            (tmp_path / f"{name}{source.suffix}").write_bytes(part)
    (tmp_path / "misspelt.toml").write_text("[schedule]\nepocs = 3\n")
    (tmp_path / "broken.toml").write_text("[schedule\n")
    (tmp_path / "cut.pdf").write_bytes(b"%PDF-1.7\n1 0 obj")
    (tmp_path / "letter.docx").write_text("hi")
    (tmp_path / "nothing").mkdir()
    return {path: path.read_bytes() for path in tmp_path.glob("*.*")}


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("train gone -o good.onnx", 1, "gone: no such file"),
        ("train empty.npz -o good.onnx", 1, "empty.npz: the file is empty"),
        ("train cut.npz -o good.onnx", 1, "cut.npz: not an npz archive, or truncated"),
        ("train letter.docx -o good.onnx", 1, "letter.docx: not a kind of data"),
        ("train nothing -o good.onnx", 1, "nothing: no pictures"),
        ("train good.png -o good.onnx", 1, "good.png: no labels"),
        ("train good.npz --recipe misspelt.toml -o a.onnx", 2, "schedule.epocs; did you mean schedule.epochs?"),
        ("train good.npz --recipe broken.toml -o a.onnx", 2, "broken.toml: not valid TOML"),
        ("train good.npz -o good.npz", 2, "must end in .onnx"),
        ("train good.npz --from good.onnx -o good.onnx", 2, "also an input"),
        ("train good.npz --from good.onnx --recipe mlp -o a.onnx", 2, "not the model's"),
        ("train good.npz --seed -1 -o a.onnx", 2, "seed"),
        ("train good.npz", 2, "--output"),
        ("evaluate gone.onnx good.npz", 1, "gone.onnx: no such file"),
        ("evaluate empty.onnx good.npz", 1, "empty.onnx: the file is empty"),
        ("evaluate cut.onnx good.npz", 1, "cut.onnx: not an ONNX model, or truncated"),
        ("predict good.png good.npz", 1, "good.png: not an ONNX model"),
        ("read gone.png", 1, "gone.png: no such file"),
        ("read empty.png", 1, "empty.png: the file is empty"),
        ("read cut.png", 1, "truncated"),
        ("read text.png", 1, "text.png: not a picture"),
        ("read good.png --format json -o a.csv", 2, "its suffix says csv"),
        ("read cut.pdf -o a.xlsx", 1, "cut.pdf: the PDF is damaged"),
        ("read good.png --max-error 5", 2, "such as 0.01"),
        ("read good.png --form gone.toml", 1, "gone.toml: no such file"),
        ("form good.png -o a.toml", 1, "no ruled cells"),
        ("cover 10 0 -o a.toml", 2, "above 0"),
        ("cover 10 nan -o a.toml", 2, "above 0"),
        ("cover 10 -o broken.toml", 2, "this file exists"),
        ("show nothing -o nothing/a.png", 2, "lies inside"),
        ("reed good.png", 2, "reed"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(cli, files, tmp_path, command, status, message):
    result = cli(*command.split())
    assert (result.status, result.out, result.err.count("\n")) == (status, "", 1)
    assert message in result.err
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == files


def test_a_missing_extra_gives_the_install_command(cli, model_file, sample, monkeypatch, tmp_path):
    monkeypatch.setattr("inkdigit.errors.find_spec", lambda name: None)
    result = cli("evaluate", model_file, sample, "--report", tmp_path / "a.html")
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert 'pip install "inkdigit[train]"' in result.err


def test_a_failed_write_leaves_the_old_file_whole(cli, files, monkeypatch, tmp_path):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    result = cli("train", "good.npz", "--set", "schedule.steps=1", "-o", "good.onnx")
    assert result.err == "good.onnx: no space left on device\n"
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == files
