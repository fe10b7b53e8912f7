from collections.abc import Callable
from typing import TypeAlias, final

_Source: TypeAlias = str | tuple[str, bytes, list[tuple[str, bytes]]]
_Message: TypeAlias = tuple[bool, str, str | None, str | None, str | None]
_Answer: TypeAlias = tuple[bytes, list[_Message]]

VERSION: str

@final
class Handle:
    def only(self, position: int) -> Handle: ...

def open(arguments: list[str], source: _Source) -> tuple[Handle, _Answer]: ...
def call(
    arguments: list[str], handles: list[Handle], on_progress: Callable[[int, int], object] | None
) -> _Answer: ...
def triton_sass(source: _Source, function: str | None) -> _Answer: ...
def run(arguments: list[str]) -> int: ...
def set_launcher(program: str, arguments: list[str]) -> None: ...
