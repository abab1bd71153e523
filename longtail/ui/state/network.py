"""Where the server can be reached."""

import ipaddress

from streamlit import config, net_util
from streamlit.web.server import server_util


def own_address() -> str:
    """For a browser on this machine, with any base path and with HTTPS if that is set up."""
    host = server_util.get_display_address(config.get_option("server.address") or "localhost")
    return server_util.get_url(f"[{host}]" if ":" in host else host)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def refuse_other_hosts() -> None:
    """Keep a web page from reaching a loopback server under its own name (DNS rebinding)."""
    address = config.get_option("server.address") or ""
    if _is_loopback(address) and not config.is_manually_set("server.allowedHosts"):
        config.set_option("server.allowedHosts", sorted({address, "localhost", "127.0.0.1", "::1"}))


def only_this_machine() -> bool:
    """Whether every visitor is on this machine. Another allowed host means a proxy in front."""
    hosts = config.get_option("server.allowedHosts")
    address = config.get_option("server.address") or ""
    return bool(hosts) and all(map(_is_loopback, [address, *hosts]))


def never_ask_for_public_address() -> None:
    """Streamlit asks an outside service, for its banner and to judge a websocket's origin.

    No option turns off both.
    """
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
