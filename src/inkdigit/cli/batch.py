"""One run of `inkdigit read`: its messages, its output, and the journal from which it can go on."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from inkdigit.cli.messages import say
from inkdigit.errors import InkdigitError
from inkdigit.exports.pages import SUFFIX_FORMATS, WRITERS
from inkdigit.files import naming, read_bytes, read_stream
from inkdigit.parallel.workers import Workers
from inkdigit.progress import track
from inkdigit.reading.journal import Journal, Made
from inkdigit.reading.page import Page
from inkdigit.reading.reader import Reader
from inkdigit.reading.scans import SIDE, Upload, scans
from inkdigit.saving import as_bytes, check_output, replace_file

if TYPE_CHECKING:
    from inkdigit.forms.form import Form

MOST_NAMED = 20  # of the roster's ids that have no page; the workbook lists them all


@dataclass
class Batch:
    files: list[str]
    reader: Reader
    workers: Workers
    kind: str
    output: Path | None
    annotate: Path | None
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    pages_read: int = 0
    _journals: ExitStack = field(default_factory=ExitStack)

    def run(self, form_file: Path | None) -> int:
        if self.annotate:
            from inkdigit.exports import annotations

            annotations.check_folder(self.annotate, self.files)
        sources = [Upload(file, read_stream(sys.stdin.buffer, file)) if file == "-" else file for file in self.files]
        with self._journals:
            if form_file:
                form, outcomes = self._read_forms(form_file, sources)
            else:
                form, outcomes = None, self.reader.read_all(sources, self.workers, self._journal(Page))
            pages = self._reported(track(outcomes, "pages", None) if self.output else outcomes)
            if self.annotate:
                pages = annotations.annotating(pages, scans(sources, SIDE, grey=False), self.annotate, self.files)
            self._write(self._pieces(pages, form))
        return int(bool(self.problems))

    def _journal(self, kind: type[Made], *settings: bytes) -> Journal[Made] | None:
        if not self.output:
            return None
        path = self.output.with_name(f"{self.output.name}.progress")
        if path.exists():
            say(f"going on from {path}")
        return self._journals.enter_context(Journal(path, kind, *self.reader.settings, *settings))

    def _read_forms(self, path: Path, sources: list[Upload | str]) -> tuple["Form", Iterable[Page | InkdigitError]]:
        from inkdigit.forms.checking import absent
        from inkdigit.forms.form import load_form
        from inkdigit.forms.stack import Sheet, read_stack

        form = load_form(path)
        check_output(self.output, tuple(SUFFIX_FORMATS), form.files)
        journal = self._journal(Sheet, *map(read_bytes, form.files[:2]))
        stack = read_stack(sources, form, self.reader, self.workers, journal)
        self.notes, missing = stack.notes, [entry[0] for entry in absent(stack.pages, form)]
        named = " ".join(missing[:MOST_NAMED]) + " ..." * (len(missing) > MOST_NAMED)
        for note in self.notes + [f"{len(missing)} on the roster have no page: {named}"] * bool(
            missing and stack.pages
        ):
            say(note)
        return form, stack.outcomes

    def _reported(self, outcomes: Iterable[Page | InkdigitError]) -> Iterator[Page]:
        for outcome in outcomes:
            if isinstance(outcome, InkdigitError):
                self.problems.append(str(outcome))
                say(self.problems[-1])
            else:
                self.pages_read += 1
                yield outcome

    def _pieces(self, pages: Iterable[Page], form: "Form | None") -> Iterable[str | bytes]:
        if self.kind != "xlsx" and not (form and self.kind == "csv"):
            return WRITERS[self.kind](pages)
        from inkdigit.exports.spreadsheets import spreadsheet

        every = list(pages)
        return [spreadsheet(self.kind, every, self.problems + self.notes, form)] if every else []

    def _write(self, pieces: Iterable[str | bytes]) -> None:
        if not self.output:
            for piece in pieces:
                sys.stdout.write(piece) if isinstance(piece, str) else sys.stdout.buffer.write(piece)
                sys.stdout.flush()
            return
        from tempfile import TemporaryFile

        with naming(self.output):
            self.output.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryFile(dir=self.output.parent) as spool:  # which not even a kill leaves behind
                spool.writelines(map(as_bytes, pieces))
                spool.seek(0)
                if self.pages_read:  # or else an older file stays
                    replace_file(self.output, spool)
