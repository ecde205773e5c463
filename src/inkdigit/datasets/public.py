"""Public sets that are fetched by name, checked, and kept in a cache that INKDIGIT_DATA can move."""

import gzip
import hashlib
import os
import zlib
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from inkdigit.errors import InkdigitError
from inkdigit.files import naming
from inkdigit.saving import replace_file

TIMEOUT = 30  # seconds of silence before the next mirror is tried


@dataclass(frozen=True)
class PublicSet:
    mirrors: tuple[str, ...]
    files: dict[str, str]  # name: MD5 of the unzipped bytes, which stays the same when a mirror zips them anew
    credit: str


PUBLIC = {
    "mnist": PublicSet(
        mirrors=(
            "https://ossci-datasets.s3.amazonaws.com/mnist/",
            "https://storage.googleapis.com/cvdf-datasets/mnist/",
        ),
        files={
            "train-images-idx3-ubyte.gz": "6bbc9ace898e44ae57da46a324031adb",
            "train-labels-idx1-ubyte.gz": "a25bea736e30d166cdddb491f175f624",
            "t10k-images-idx3-ubyte.gz": "2646ac647ad5339dbf082846283269ea",
            "t10k-labels-idx1-ubyte.gz": "27ae3e4e09519cfbb04c329615203637",
        },
        credit="MNIST, by Yann LeCun, Corinna Cortes and Christopher Burges (CC BY-SA 3.0)",
    )
}


def fetch(name: str) -> Path:
    """The folder that holds a public set, after downloading what it lacks."""
    import pooch

    public = PUBLIC[name]
    folder = Path(os.environ.get("INKDIGIT_DATA") or pooch.os_cache("inkdigit")).expanduser() / name
    for file, checksum in public.files.items():
        if _is_whole(folder / file, checksum):
            continue
        faults = []
        for mirror in public.mirrors:
            with TemporaryDirectory() as scratch:
                download = Path(scratch, file)
                try:
                    pooch.HTTPDownloader(timeout=TIMEOUT)(mirror + file, str(download), None)
                except OSError as error:  # which requests' errors are
                    faults.append(str(getattr(getattr(error, "response", None), "status_code", "no connection")))
                    continue
                if _is_whole(download, checksum):
                    replace_file(folder / file, download.read_bytes())
                    break
                faults.append("wrong checksum")
        else:
            raise InkdigitError(
                f"{name}: no mirror gave {file} ({', '.join(faults)}); put {', '.join(public.files)} into {folder}"
            )
    return folder


def _is_whole(path: Path, checksum: str) -> bool:
    with naming(path):
        try:
            with gzip.open(path) as stream:
                return hashlib.file_digest(stream, "md5").hexdigest() == checksum
        except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error):
            return False
