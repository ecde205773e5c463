import gzip
import hashlib
import struct
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from inkdigit import InkdigitError, load_dataset
from inkdigit.datasets.public import PUBLIC, PublicSet

FILES = {
    "train-images-idx3-ubyte.gz": struct.pack(">4I", 0x803, 2, 2, 2) + bytes(range(8)),
    "train-labels-idx1-ubyte.gz": struct.pack(">2I", 0x801, 2) + bytes([4, 2]),
}
REPLIES = {
    "good": lambda name: (200, gzip.compress(FILES[name])),
    "forbidden": lambda name: (403, b"no"),
    "html": lambda name: (200, b"<html>This page has moved</html>"),
    "truncated": lambda name: (200, gzip.compress(FILES[name])[:-6]),
}


@pytest.fixture
def mirrors(monkeypatch, tmp_path):
    """Points `mnist` at loopback mirrors that behave as named, and gives the list of requests."""
    requests = []

    class Mirror(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            _, kind, name = self.path.split("/")
            status, body = REPLIES[kind](name)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

    def use(*kinds):
        addresses = tuple(f"http://127.0.0.1:{server.server_port}/{kind}/" for kind in kinds)
        checksums = {name: hashlib.md5(content).hexdigest() for name, content in FILES.items()}
        monkeypatch.setitem(PUBLIC, "mnist", PublicSet(addresses, checksums, "credit"))
        return requests

    monkeypatch.setenv("INKDIGIT_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield use
        server.shutdown()


def test_the_second_mirror_serves_when_the_first_refuses_and_the_cache_is_then_used(mirrors, tmp_path):
    requests = mirrors("forbidden", "good")
    assert load_dataset("mnist").classes == (2, 4)
    assert load_dataset("mnist").credit == "credit"
    assert len(requests) == 4
    assert sorted(path.name for path in (tmp_path / "cache/mnist").iterdir()) == sorted(FILES)


def test_when_every_mirror_fails_the_error_says_where_the_files_go(mirrors, tmp_path):
    mirrors("forbidden", "forbidden")
    with pytest.raises(InkdigitError, match="403") as caught:
        load_dataset("mnist")
    assert str(tmp_path / "cache" / "mnist") in str(caught.value)


def test_wrong_replies_are_not_cached_and_a_retry_works(mirrors, tmp_path):
    mirrors("html", "truncated")
    with pytest.raises(InkdigitError, match="wrong checksum, wrong checksum"):
        load_dataset("mnist")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    mirrors("good")
    assert len(load_dataset("mnist")) == 2


def test_a_damaged_cache_is_fetched_again(mirrors, tmp_path):
    mirrors("good")
    load_dataset("mnist")
    (tmp_path / "cache/mnist/train-labels-idx1-ubyte.gz").write_bytes(b"")
    assert load_dataset("mnist").classes == (2, 4)
