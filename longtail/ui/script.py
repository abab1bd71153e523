"""Serving the live renderer, and compressing what a first visit loads."""

import gzip
import hashlib
from functools import cache

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from longtail.reports.live import renderer


@cache
def _compressed() -> bytes:
    return gzip.compress(renderer().encode(), 6, mtime=0)


@cache
def address() -> str:
    """Relative to any page. It changes with the script, so a browser may keep that for ever."""
    return f"./longtail-{hashlib.sha256(_compressed()).hexdigest()[:12]}.js"


def _serve(request: Request) -> Response:
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return Response(renderer(), media_type="text/javascript", headers=headers)
    headers["Content-Encoding"] = "gzip"
    return Response(_compressed(), media_type="text/javascript", headers=headers)


def routes() -> list[Route]:
    base = st.get_option("server.baseUrlPath").strip("/")
    return [Route(f"/{base}/longtail-{{version}}.js".replace("//", "/"), _serve)]


def middleware() -> list[Middleware]:
    """Streamlit sends its own scripts uncompressed, which a lecture room's network feels."""
    return [Middleware(GZipMiddleware, compresslevel=6)]
