"""The native module's JSON becomes typed objects."""

from __future__ import annotations

import dataclasses
import functools
import os
import types
import typing
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

Path: TypeAlias = str | os.PathLike[str]
Loop: TypeAlias = int | str
"""The number of a loop's header, or text as `--loop` takes it."""
Span: TypeAlias = tuple[int | None, int | None] | str
"""The first offset and the one after the last, or text as `--range` takes it."""
Names: TypeAlias = str | Iterable[str]
Threads: TypeAlias = int | Sequence[int]
Arguments: TypeAlias = dict[str, int] | dict[int, int] | dict[str | int, int]

_Result = TypeVar("_Result")
_Loader: TypeAlias = Callable[[Any], Any]


def load(kind: type[_Result], item: object) -> _Result:
    """An instance of a dataclass from JSON. A field that is absent is `None`."""
    return typing.cast(_Result, _loader(typing.cast(typing.Hashable, kind))(item))


def _as_it_is(value: object) -> object:
    return value


@functools.cache
def _fields(kind: type[Any]) -> list[tuple[str, _Loader]]:
    """Worked out on first use, as the nodes of a tree refer to their own type."""
    hints, fields = typing.get_type_hints(kind), dataclasses.fields(kind)
    return [(it.metadata.get("key", it.name), _loader(hints[it.name])) for it in fields]


@functools.cache
def _loader(kind: typing.Hashable) -> _Loader:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return lambda item: kind(*[convert(item.get(key)) for key, convert in _fields(kind)])
    if origin in (types.UnionType, typing.Union):
        inner = _loader(arguments[0])
        return inner if inner is _as_it_is else lambda item: None if item is None else inner(item)
    if origin is tuple:
        each = _loader(arguments[0])
        return tuple if each is _as_it_is else lambda items: tuple(map(each, items))
    if origin is dict:
        key_type, value = arguments[0], _loader(arguments[1])
        return lambda items: {key_type(key): value(item) for key, item in items.items()}
    return _as_it_is
