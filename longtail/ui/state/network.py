"""Where the server can be reached."""

import ipaddress

import streamlit as st

from longtail.ui import streamlit_internals


def own_url() -> str:
    """The dashboard's URL for a browser on this machine, with any base path and HTTPS."""
    host = st.get_option("server.address")
    if not host or host in ("0.0.0.0", "::"):
        host = "localhost"
    elif ":" in host:
        host = f"[{host}]"
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    port, base = st.get_option("browser.serverPort"), st.get_option("server.baseUrlPath")
    return f"{scheme}://{host}:{port}/{base.strip('/')}".rstrip("/")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def refuse_other_hosts() -> None:
    """Keep a web page from reaching a loopback server under its own name (DNS rebinding)."""
    address = st.get_option("server.address") or ""
    if _is_loopback(address):
        own_names = sorted({address, "localhost", "127.0.0.1", "::1"})
        streamlit_internals.set_unless_given("server.allowedHosts", own_names)


def only_this_machine() -> bool:
    """Whether every visitor is on this machine. Another allowed host means a proxy in front."""
    hosts = st.get_option("server.allowedHosts")
    address = st.get_option("server.address") or ""
    return bool(hosts) and all(map(_is_loopback, [address, *hosts]))
