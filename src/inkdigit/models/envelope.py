"""Look inside an ONNX file without loading it: for its metadata, and for anything that reaches outside the file.

The onnx package is not among the reader's, and ONNX Runtime gives metadata only after it has loaded the network, and
with it any other file that the network names. The numbers below are those of the fields in onnx.proto.
"""

from collections.abc import Iterator

GRAPH, METADATA, TRAINING, FUNCTIONS = 7, 14, 20, 25  # of a model
NODE, INITIALIZER, SPARSE_INITIALIZER = 1, 5, 15  # of a graph
ATTRIBUTE, DOMAIN = 5, 7  # of a node
NESTED = {5, 6, 10, 11, 22, 23}  # of an attribute: tensors and graphs
EXTERNAL_DATA = 13  # of a tensor
VARINT, DELIMITED, FIXED_BYTES = 0, 2, {1: 8, 5: 4}  # protobuf's wire types


def metadata(content: bytes) -> dict[bytes, memoryview]:
    """Raises ValueError if the content is no protobuf message."""
    entries = (dict(_fields(entry)) for entry in _all(memoryview(content), METADATA))
    return {bytes(entry.get(1, b"")): entry.get(2, memoryview(b"")) for entry in entries}


def is_self_contained(content: bytes) -> bool:
    """Only standard operators, no loops or functions, and every weight within the file."""
    model = memoryview(content)
    graphs = _all(model, GRAPH)
    nodes = [node for graph in graphs for node in _all(graph, NODE)]
    return not (
        _all(model, TRAINING, FUNCTIONS)
        or any(_all(graph, SPARSE_INITIALIZER) for graph in graphs)
        or any(_all(weight, EXTERNAL_DATA) for graph in graphs for weight in _all(graph, INITIALIZER))
        or any(len(domain) for node in nodes for domain in _all(node, DOMAIN))
        or any(_all(attribute, *NESTED) for node in nodes for attribute in _all(node, ATTRIBUTE))
    )


def _all(message: memoryview, *numbers: int) -> list[memoryview]:
    return [value for number, value in _fields(message) if number in numbers]


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview]]:
    """Those that hold text or a message."""
    place = 0
    while place < len(message):
        tag, place = _varint(message, place)
        if (kind := tag & 7) in FIXED_BYTES:
            place += FIXED_BYTES[kind]
        elif kind not in (VARINT, DELIMITED) or tag >> 32:
            raise ValueError("not a field")
        else:
            length, place = _varint(message, place)
            if kind == DELIMITED:
                yield tag >> 3, message[place : place + length]
                place += length
    if place > len(message):
        raise ValueError("truncated")


def _varint(message: memoryview, start: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(message[start : start + 10]):
        value |= (byte & 127) << 7 * index
        if byte < 128:
            return value, start + index + 1
    raise ValueError("truncated")
