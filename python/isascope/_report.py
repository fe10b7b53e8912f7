"""The report page, as a file or in a notebook."""

from __future__ import annotations

import html
from dataclasses import dataclass, field

from isascope._files import write_whole
from isascope._wire import Path


@dataclass(frozen=True, slots=True)
class Report:
    """One HTML page that needs no network. As the last value of a cell, a notebook shows it."""

    html: str = field(repr=False)
    height: int = 720
    """In a notebook, in pixels."""

    def save(self, path: Path) -> None:
        """Writes the page to a file, which appears whole or not at all."""
        write_whole(path, self.html.encode())

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles, keys and scripts apart from the notebook's.
        return (
            f'<iframe title="isascope" sandbox="allow-scripts" srcdoc="{html.escape(self.html)}" '
            f'style="width: 100%; height: {self.height:d}px; border: 0"></iframe>'
        )
