"""The server's response times, and its memory under load. It needs Chromium."""

import io
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import httpx
import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright
from processes import serving

from inkdigit.synthesis import texts
from inkdigit.synthesis.sheets import Writer

PAGES, ITEMS, CLIENTS, LOAD_SECONDS = 500, 60, 16, 60
NEXT_ITEM = """() => new Promise((done) => {
    const old = document.querySelector("form"), started = performance.now();
    const check = async () => {
        if (old.isConnected) return setTimeout(check);
        await document.querySelector("form img").decode();
        requestAnimationFrame(() => done(performance.now() - started));
    };
    old.requestSubmit();
    check();
})"""


def drawn(writer, rows, columns):
    paper = np.full((50 * rows + 10, 190 * columns), 238, np.uint8)
    for row, column in np.ndindex(rows, columns):
        writer.fill(paper, texts.number(writer.chance)[:6], (190 * column, 50 * row + 5, 150, 50))
    Image.fromarray(paper).save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


def post(client, path, content):
    started = time.perf_counter()
    status = client.post(path, files={"file": ("a.png", content)}).status_code
    return status, 1000 * (time.perf_counter() - started)


def rows(client, pid, writer):
    def megabytes():
        return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024

    def hammer(number):
        with httpx.Client(base_url=client.base_url, timeout=60, trust_env=False) as own:
            statuses = []
            while time.monotonic() < end:
                statuses.append(post(own, "/api/read", (fields if number % 4 else pages)[len(statuses) % 200])[0])
            return statuses

    yield "figure", "measured"
    fields, pages = [drawn(writer, 1, 1) for _ in range(300)], [drawn(writer, 6, 3) for _ in range(PAGES)]
    yield "one field, median", f"{median(post(client, '/api/read', field)[1] for field in fields):.1f} ms"
    yield (
        "one page of 18 numbers, median",
        f"{median(post(client, '/api/read', page)[1] for page in pages[:30]):.0f} ms",
    )
    end, memory, light = time.monotonic() + LOAD_SECONDS, [], []
    with ThreadPoolExecutor(CLIENTS) as pool:
        answers = pool.map(hammer, range(CLIENTS))
        for _ in range(4):
            time.sleep(LOAD_SECONDS / 4 - 0.2)
            memory.append(megabytes())
            light.append(client.get("/api/batches").elapsed.total_seconds())
        statuses = [status for answer in answers for status in answer]
    yield (
        f"{CLIENTS} clients for {LOAD_SECONDS} s",
        f"{len(statuses):,} requests, {len(statuses) - statuses.count(200)} errors",
    )
    yield "memory after each quarter of that", ", ".join(map(str, memory)) + " MB"
    yield "slowest light request meanwhile", f"{1000 * max(light):.0f} ms"
    batch = client.post("/api/batches", json={"name": "a"}).json()["id"]
    for page in pages:
        post(client, f"/api/batches/{batch}/files", page)
    while client.get(f"/api/batches/{batch}").json()["waiting"]:
        time.sleep(1)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(f"{client.base_url}#review/{batch}")
        tab.wait_for_selector("form")
        times = [tab.evaluate(NEXT_ITEM) for _ in range(ITEMS)]
    yield f"next review item among {PAGES} pages", f"{median(times):.0f} ms at the median, {max(times):.0f} ms at most"


def under_load(inputs, _):
    with serving() as (client, pid):
        yield from rows(client, pid, Writer.with_hand(inputs.hand, inputs.chance))
