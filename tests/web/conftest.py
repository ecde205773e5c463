import shutil
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest


class Server:
    """`inkdigit serve` as a process of its own, on loopback."""

    def __init__(self, store, *arguments):
        self.store, self.arguments, self.port = store, arguments, 0
        self.start()

    def start(self):
        options = ["--no-browser", "--port", self.port, "--store", self.store, *self.arguments]
        command = [sys.executable, "-m", "inkdigit", "serve", *map(str, options)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.link = self.process.stdout.readline().strip()
        url = httpx.URL(self.link)
        self.port, self.url = url.port, f"http://{url.host}:{url.port}"
        self.client = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    def kill(self):
        self.client.close()
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def batch(self, *files, **settings):
        batch = self.client.post("/api/batches", json={"name": "a"} | settings).json()["id"]
        return self.add(batch, *files)

    def add(self, batch, *files):
        for file in files:
            self.client.post(
                f"/api/batches/{batch}/files", files={"file": (file.name, file.read_bytes())}
            ).raise_for_status()
        deadline = time.monotonic() + 120
        while self.client.get(f"/api/batches/{batch}").json()["waiting"]:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return batch

    def entries(self, batch):
        pages = self.client.get(f"/api/batches/{batch}").json()["pages"]
        return [self.client.get(f"/api/pages/{page['id']}").json()["entries"] for page in pages]

    def correct(self, entry, text):
        return self.client.put(f"/api/entries/{entry['id']}", json={"text": text}).json()


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture
def serve(tmp_path):
    servers = []

    def start(*arguments):
        servers.append(Server(tmp_path / "store", *arguments))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture(scope="module")
def server(tmp_path_factory, examples):
    shared = Server(tmp_path_factory.mktemp("store"), "--form", examples / "exam.toml")
    yield shared
    shared.kill()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def tab(browser):
    """It fails the test on any script error, and on any request that leaves the server."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("pageerror", lambda error: faults.append(error) if "does not answer" not in str(error) else None)
    page.on(
        "request",
        lambda request: (
            faults.append(request.url) if not request.url.startswith(("http://127.0.0.1", "data:")) else None
        ),
    )
    yield page
    page.close()
    assert not faults
