"""Listen, say where, and run."""

import secrets
import socket
import sys
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

import segno
import uvicorn

from inkdigit.errors import InkdigitError
from inkdigit.files import read_bytes
from inkdigit.reading.scans import Upload, readable_files
from inkdigit.web.app import application
from inkdigit.web.desk import Desk
from inkdigit.web.guard import LOOPBACK

EVERY_ADDRESS = ("0.0.0.0", "::")


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0].lower()
        raise InkdigitError(f"{host}, port {port}: {cause}; try another --port or --host") from None
    # Or a response's second packet would wait 40 ms for the first to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def take_in(desk: Desk, sources: Sequence[Path], form: str | None) -> tuple[int, list[str]]:
    """Gives the batch, and the files that failed. The same command finds its batch again, and adds what is new."""
    origin = repr((sorted(str(source.resolve()) for source in sources), form))
    with desk.store.transaction() as database:
        known = database.execute("SELECT id FROM batches WHERE origin = ?", (origin,)).fetchone()
    name = sources[0].resolve().name + f" and {len(sources) - 1} more" * (len(sources) > 1)
    batch, problems = known[0] if known else desk.new_batch(_shown(name), form=form, origin=origin), []
    for source in sources:
        for path in [source / file for file in readable_files(source)] if source.is_dir() else [source]:
            try:
                desk.add_file(batch, Upload(_shown(str(path)), read_bytes(path)))
            except InkdigitError as error:
                problems.append(str(error))
    return batch, problems


def run(desk: Desk, listener: socket.socket, model: Path | None, batch: int | None, browser: bool) -> None:
    host, port = listener.getsockname()[:2]
    token = None if host in LOOPBACK else secrets.token_urlsafe(18)
    name = (
        f"{socket.gethostname().partition('.')[0]}.local"
        if host in EVERY_ADDRESS
        else f"[{host}]"
        if ":" in host
        else host
    )
    ending = f":{port}/" + f"?token={token}" * bool(token) + f"#batch/{batch}" * bool(batch)
    print(f"http://{name}{ending}", flush=True)
    if token:
        segno.make(f"http://{name}{ending}").terminal(sys.stderr, compact=True)
    print(f"Work is kept in {desk.store.folder}. Ctrl-C stops the server.", file=sys.stderr)
    if browser:
        own = f"http://{'localhost' if host in EVERY_ADDRESS else name}{ending}"
        threading.Thread(target=webbrowser.open, args=(own,), daemon=True).start()
    desk.start()
    uvicorn.Server(uvicorn.Config(application(desk, token, model), log_level="warning", proxy_headers=False)).run(
        [listener]
    )


def _shown(name: str) -> str:
    return name.encode(errors="replace").decode()
