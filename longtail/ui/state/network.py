"""Where the server can be reached."""

from streamlit import config, net_util
from streamlit.web.server import server_util


def own_address() -> str:
    """For a browser on this machine, with any base path and with HTTPS if that is set up."""
    host = server_util.get_display_address(config.get_option("server.address") or "localhost")
    return server_util.get_url(f"[{host}]" if ":" in host else host)


def never_ask_for_public_address() -> None:
    """Streamlit asks an outside service, for its banner and to judge a websocket's origin.

    No option turns off both.
    """
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
