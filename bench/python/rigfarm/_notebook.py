"""Showing a page in a notebook."""

import html


def framed(page: str, title: str) -> str:
    """The page plays in a frame of its own, which can reach nothing of the notebook's."""
    style = "width: 100%; height: 720px; border: 0; resize: vertical"
    return (
        f'<iframe title="{html.escape(title)}" sandbox="allow-scripts" style="{style}" '
        f'srcdoc="{html.escape(page)}"></iframe>'
    )
