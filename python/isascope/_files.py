"""Files that appear whole or not at all."""

import os
import pathlib
import tempfile

from isascope._wire import Path


def write_whole(path: Path, content: bytes) -> None:
    target = pathlib.Path(path).resolve()
    if target.exists() and not target.is_file():
        target.write_bytes(content)
        return
    with tempfile.TemporaryDirectory(prefix=".isascope", dir=target.parent) as folder:
        draft = pathlib.Path(folder, "draft")
        draft.write_bytes(content)
        os.replace(draft, target)
