import base64
import os
import subprocess
import sys

import onnx
import pytest
from onnx import helper

from inkdigit import InkdigitError
from inkdigit.models.readers import load_any


def outside(model):
    """Moves a weight into a file beside the model, where ONNX Runtime would look for it."""
    weight = max(model.graph.initializer, key=lambda tensor: len(tensor.raw_data))
    with open("secret", "wb") as stream:
        stream.write(weight.raw_data)
    onnx.external_data_helper.set_external_data(weight, "secret")
    weight.ClearField("raw_data")
    return weight


def in_a_constant(model):
    weight = outside(model)
    model.graph.node.insert(0, helper.make_node("Constant", [], [weight.name], value=weight))
    model.graph.initializer.remove(weight)


def in_the_twin(model):
    twin = onnx.load_from_string(base64.b64decode(model.metadata_props[1].value))
    outside(twin)
    model.metadata_props[1].value = base64.b64encode(twin.SerializeToString())


def foreign_operator(model):
    model.graph.node.append(helper.make_node("EPContext", ["inputs"], ["x"], domain="com.microsoft", embed_mode=0))


def loop(model):
    model.graph.node.append(helper.make_node("Loop", ["", ""], ["x"], body=helper.make_graph([], "for ever", [], [])))


@pytest.mark.parametrize(
    ("version", "change"),
    [(1, outside), (1, in_a_constant), (1, foreign_operator), (1, loop), (2, outside), (2, in_the_twin)],
)
def test_a_model_that_reaches_outside_its_file_is_refused(stored, tmp_path, monkeypatch, version, change):
    monkeypatch.chdir(tmp_path)
    change(model := onnx.load(stored / f"model_v{version}.onnx"))
    (tmp_path / "a.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(InkdigitError, match="names other files or unusual operators"):
        load_any("a.onnx")


def test_reading_leaves_no_telemetry_in_an_empty_home(stored, tmp_path):
    # ONNX Runtime also stays quiet where a variable tells it of a CI service, so none is passed on.
    environment = {"HOME": str(tmp_path)} | {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
    command = [sys.executable, "-B", "-m", "inkdigit", "read", stored.parents[1] / "examples/seven.jpg"]
    assert subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout == "7\n"
    assert list(tmp_path.iterdir()) == []
