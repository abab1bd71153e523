import runpy

import pytest
import requests
from streamlit import net_util
from streamlit.testing.v1.util import patch_config_options
from streamlit.web import bootstrap
from streamlit.web.server import server_util
from support import ROOT

from longtail.ui.state import network


@pytest.mark.parametrize(
    ("host", "base", "address"),
    [
        ("127.0.0.1", "", "http://127.0.0.1:8600"),
        ("0.0.0.0", "/class/longtail/", "http://localhost:8600/class/longtail"),
        ("::1", "longtail", "http://[::1]:8600/longtail"),
    ],
)
def test_the_browser_is_sent_where_the_pages_are(host, base, address):
    options = {"server.address": host, "server.port": 8600, "server.baseUrlPath": base}
    with patch_config_options(options):
        assert network.own_address() == address


def test_a_shared_server_makes_no_outside_request(monkeypatch, capsys):
    asked = []
    monkeypatch.setattr(requests, "get", lambda url, **_: asked.append(url))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: "192.0.2.1")
    monkeypatch.setattr(net_util, "get_external_ip", net_util.get_external_ip)  # to restore it
    runpy.run_path(str(ROOT / "app.py"))
    with patch_config_options({"server.address": "0.0.0.0", "server.headless": True}):
        bootstrap._print_url(is_running_hello=False)
        assert not server_util.is_url_from_allowed_origins("http://elsewhere.example")
    assert "Network URL" in capsys.readouterr().out and not asked
