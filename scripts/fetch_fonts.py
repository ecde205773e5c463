"""Fetch the fonts that the reader learns from into DATA_FOLDER/fonts: python scripts/fetch_fonts.py DATA_FOLDER

It needs npm. fonts.txt names Fontsource's packages, all under the OFL or Apache 2.0.
"""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

WEIGHTS = {"handwriting": (400,), "print": (400, 700)}


def fetch(name: str, kind: str, folder: Path) -> None:
    with TemporaryDirectory() as scratch:
        command = [shutil.which("npm") or "npm", "pack", "--silent", f"@fontsource/{name}"]
        packed = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=True).stdout.strip()
        wanted = [f"{name}-latin-{weight}-normal.woff" for weight in WEIGHTS[kind]]
        with tarfile.open(Path(scratch, packed)) as archive:
            for member in archive:
                if (file := Path(member.name).name) in wanted:
                    (folder / file).write_bytes(archive.extractfile(member).read())


if __name__ == "__main__":
    for line in Path(__file__).with_name("fonts.txt").read_text().splitlines():
        kind, names = line.split(":")
        (folder := Path(sys.argv[1], "fonts", kind)).mkdir(parents=True, exist_ok=True)
        for name in names.split():
            fetch(name, kind, folder)
