"""Starting Streamlit on the dashboard, from a checkout or from an installed wheel."""

import socket
import sys
from pathlib import Path

from longtail.errors import InputError
from longtail.ui import streamlit_internals
from longtail.ui.state import server


def app_script() -> Path:
    """The path of `app.py`, inside an installed wheel or else at the root of a checkout."""
    package = Path(__file__).resolve().parents[1]
    packed = package / "_app" / "app.py"
    return packed if packed.is_file() else package.parent / "app.py"


def launch(settings: server.ServerSettings, host: str, port: int | None, headless: bool) -> None:
    """Serve the dashboard until the process is stopped."""
    _check_address(host, port)
    server.start(settings)
    arguments = ["run", str(app_script()), f"--server.address={host}"]
    arguments += [f"--server.port={port}"] if port else []
    arguments += ["--server.headless=true"] if headless else []
    streamlit_internals.run_command(arguments)


def _check_address(host: str, port: int | None) -> None:
    try:
        family = socket.getaddrinfo(host, port or 0, type=socket.SOCK_STREAM)[0][0]
        with socket.socket(family) as probe:
            if sys.platform != "win32":  # there, this would let two servers share the port
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind((host, port or 0))
    except OSError as error:
        where = f"{host}:{port}" if port else host
        raise InputError(
            f"Cannot listen on {where}: {error.strerror}. Choose another --host or --port."
        ) from error
