"""A run's key in the cache, which is a hash of its definition."""

import hashlib
import json
from typing import Any

RECIPE_VERSION = 1
"""Raise this when a change to training would alter results under an unchanged definition."""


def key_of(definition: dict[str, Any]) -> str:
    """The name of the folder that holds the run with this definition."""
    canonical = json.dumps(definition, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()[:24]
