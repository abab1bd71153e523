"""Where the cache is."""

import os
from pathlib import Path

import platformdirs

EMBEDDINGS, THUMBNAILS = "embeddings", "thumbnails"
"""The cache's folders beside its runs. What they hold can be worked out again."""


def default_root() -> Path:
    """`LONGTAIL_CACHE`, else the checkout's `cache/`, else the user's cache folder."""
    if chosen := os.environ.get("LONGTAIL_CACHE"):
        return Path(chosen).expanduser().absolute()
    checkout = Path(__file__).resolve().parents[2]
    if (checkout / "app.py").is_file() and (checkout / "pages").is_dir():
        return checkout / "cache"
    return platformdirs.user_cache_path("longtail") / "runs"
