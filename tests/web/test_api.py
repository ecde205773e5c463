import csv
import http.client
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from inkdigit import InkdigitError
from inkdigit.adapting.material import Material
from inkdigit.web.guard import LARGEST_UPLOAD
from inkdigit.web.store import DATABASE, Store
from inkdigit.web.teaching import add_corrections


def test_read_gives_what_the_command_gives(server, cli, examples, monkeypatch):
    monkeypatch.chdir(examples)
    response = server.client.post(
        "/api/read", files={"file": ("logbook.jpg", (examples / "logbook.jpg").read_bytes())}, data={"decimal": "point"}
    )
    assert response.json() == [json.loads(cli("read", "logbook.jpg", "--decimal", "point", "--format", "json").out)]
    assert "/api/read" in server.client.get("/openapi.json").json()["paths"]


def test_read_takes_a_form_by_name_or_as_files(server, examples):
    def part(name, file):
        return name, (file.rpartition("/")[2], (examples / file).read_bytes())

    cover = part("file", "covers/1.jpg")
    sent = [cover, part("form", "exam.toml"), part("attachment", "exam.pdf"), part("attachment", "class.csv")]
    named = server.client.post("/api/read", files=[cover], data={"form": "exam"}).json()
    assert [number["value"] for number in named[0]["numbers"]] == [20270031, 7, 6.5, 4, 17.5]
    assert server.client.post("/api/read", files=sent).json() == named
    own_file = (examples / "exam.toml").read_text().replace("class.csv", (examples / "class.csv").as_posix())
    refused = server.client.post("/api/read", files=[cover, ("form", ("a.toml", own_file)), sent[2]])
    assert (refused.status_code, refused.json()["detail"]) == (
        422,
        "class.csv: the form names this file, so send it too",
    )


@pytest.mark.parametrize(
    ("data", "status", "message"),
    [
        ({}, 422, "a.png: not a picture"),
        ({"layout": "grid"}, 422, "layout: "),
        ({"form": "other"}, 404, "no such form"),
    ],
)
def test_a_bad_request_names_its_cause(server, data, status, message):
    response = server.client.post("/api/read", files={"file": ("a.png", b"hello")}, data=data)
    assert response.status_code == status
    assert message in response.json()["detail"]


@pytest.mark.parametrize("headers", [{"Host": "other.example"}, {"Origin": "http://other.example"}, {"Origin": "null"}])
def test_foreign_hosts_and_origins_are_refused(server, headers):
    assert server.client.get("/api/batches", headers=headers).status_code == 403
    assert server.client.get("/api/batches", headers={"Origin": server.url}).status_code == 200


def test_a_large_upload_is_refused_before_it_is_sent(server):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=10)) as connection:
        connection.request("POST", "/api/read", headers={"Content-Length": str(LARGEST_UPLOAD + 1)})
        assert connection.getresponse().status == 413


def test_an_upload_of_unstated_length_is_cut_off(tmp_path, monkeypatch):
    from fastapi.testclient import TestClient

    from inkdigit.web.app import application, open_desk

    monkeypatch.setattr("inkdigit.web.guard.LARGEST_UPLOAD", 1000)
    client = TestClient(application(open_desk(tmp_path, None)), "http://localhost")
    body = iter(
        [b'--a\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n', bytes(2000), b"\r\n--a--\r\n"]
    )
    assert (
        client.post("/api/read", content=body, headers={"Content-Type": "multipart/form-data; boundary=a"}).status_code
        == 413
    )


def test_any_other_address_needs_the_token(serve):
    server = serve("--host", "127.0.0.2")
    token = server.link.partition("token=")[2]
    assert [server.client.get(path).status_code for path in ("/", "/api/batches", "/?token=x")] == [401] * 3
    assert server.client.get("/api/batches", headers={"Authorization": f"Bearer {token}"}).status_code == 200
    assert server.client.get(server.link).headers["location"] == "/"
    assert server.client.get("/api/batches").status_code == 200  # by its cookie


def test_rules_are_checked_again_at_each_change_and_undo(server, examples):
    batch = server.batch(examples / "covers/1.jpg", examples / "covers/3.jpg", form="exam")

    def flags():
        return [
            {entry["field"]: entry["reasons"] for entry in page if entry["needs_review"]}
            for page in server.entries(batch)
        ]

    first, third = server.entries(batch)
    for entry in third[1:4]:
        server.correct(entry, entry["text"])
    assert flags() == [{}, {"total": ["the terms add up to 19"]}]
    server.correct(third[3], "3")
    assert flags() == [{}, {}]
    assert server.correct(third[3], "6")["reasons"][0] == "above 5"
    server.client.post(f"/api/batches/{batch}/undo")
    server.correct(third[0], "20270031")
    assert flags() == [{"id": ["also on another page"]}] * 2
    server.client.post(f"/api/batches/{batch}/undo")
    server.correct(first[2], "6 1/2")
    assert flags() == [{}, {}]
    rows = list(csv.reader(server.client.get(f"/api/batches/{batch}/download.csv").text.splitlines()))
    assert [row[:7] for row in rows[1:]] == [
        ["20270031", "A", "1", "7", "6.5", "4", "17.5"],
        ["20270762", "B", "3", "8", "9", "3", "20"],
    ]


def test_a_total_that_was_added_up_again_teaches_nothing(serve, examples):
    server = serve("--form", examples / "exam.toml")
    (page,) = server.entries(server.batch(examples / "covers/3.jpg", form="exam"))
    server.correct(page[1], "8")
    server.correct(page[4], "19")
    add_corrections(Store(server.store), material := Material())
    assert ([field.text for field in material.labelled], len(material.unlabelled)) == (["8"], 3)


def test_late_pages_join_and_reading_again_keeps_corrections(server, examples):
    batch = server.batch(examples / "page.jpg")
    (before,) = server.entries(batch)
    server.correct(before[1], "=2+2")
    server.correct(before[2], "")
    server.client.post(f"/api/batches/{batch}/read")
    server.add(batch, examples / "page.jpg", examples / "seven.jpg", examples / "class.csv")
    after, late = server.entries(batch)
    assert [entry["text"] for entry in after] == [
        before[0]["text"],
        "=2+2",
        "",
        *(entry["text"] for entry in before[3:]),
    ]
    assert late[0]["text"] == "7"
    assert "class.csv: not a picture" in server.client.get(f"/api/batches/{batch}").json()["messages"][0]
    assert ",'=2+2," in server.client.get(f"/api/batches/{batch}/download.csv").text


def test_a_killed_server_resumes_and_a_deleted_batch_leaves_nothing(serve, examples):
    server = serve(examples / "covers", examples / "logbook.jpg")
    server.kill()
    server.start()
    (batch,) = (batch["id"] for batch in server.client.get("/api/batches").json())
    pages = server.entries(server.add(batch))
    assert len(pages) == 4
    server.correct(pages[3][0], "90210")
    add_corrections(Store(server.store), material := Material())
    assert [field.text for field in material.labelled] == ["90210"]
    assert server.client.delete(f"/api/batches/{batch}").status_code == 204
    assert server.client.get(f"/api/entries/{pages[3][0]['id']}/picture").status_code == 404
    left = b"".join(path.read_bytes() for path in server.store.rglob("*.*"))
    assert not any(trace in left for trace in (b"JFIF", b"PNG\r\n", b"90210", b"logbook"))


def test_a_stored_review_opens_and_a_newer_one_says_so(serve, stored, tmp_path):
    (tmp_path / "store").mkdir()
    shutil.copy(stored / "review_v1.sqlite", tmp_path / "store" / DATABASE)
    server = serve()
    assert [(entry["text"], entry["confirmed"]) for entry in server.entries(1)[0]] == [("71", True)]
    assert server.client.post("/api/batches/1/undo").json()["text"] == "7"
    server.kill()
    with closing(sqlite3.connect(server.store / DATABASE)) as database:
        database.execute("PRAGMA user_version = 9")
    with pytest.raises(InkdigitError, match="newer"):
        Store(server.store)
