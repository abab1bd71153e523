"""Serving Longtail's scripts, and compressing what a first visit loads."""

import gzip
import hashlib
from collections.abc import Callable
from functools import cache, partial

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from longtail.reports.live import glossary, renderer
from longtail.ui.markup import asset

SCRIPTS: dict[str, Callable[[], str]] = {
    "renderer": renderer,
    "page": lambda: glossary() + asset("sidebar.js"),
}
"""Every page loads the small one. The renderer, with Plotly in it, waits for a chart."""


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(SCRIPTS[name]().encode(), 6, mtime=0)


@cache
def url_of(name: str) -> str:
    """A script's URL, relative to any page. It changes with the script, so it can be cached."""
    return f"./longtail-{name}-{hashlib.sha256(_compressed(name)).hexdigest()[:12]}.js"


def _serve(name: str, request: Request) -> Response:
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return Response(SCRIPTS[name](), media_type="text/javascript", headers=headers)
    headers["Content-Encoding"] = "gzip"
    return Response(_compressed(name), media_type="text/javascript", headers=headers)


def routes() -> list[Route]:
    """The web server's routes to `SCRIPTS`, under any base path."""
    base = st.get_option("server.baseUrlPath").strip("/")
    return [
        Route(f"/{base}/longtail-{name}-{{version}}.js".replace("//", "/"), partial(_serve, name))
        for name in SCRIPTS
    ]


def middleware() -> list[Middleware]:
    """Compression for Streamlit's own scripts, whose size a lecture room's network feels."""
    return [Middleware(GZipMiddleware, compresslevel=6)]
