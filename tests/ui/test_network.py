import runpy

import pytest
import requests
from streamlit import config, net_util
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


@pytest.mark.parametrize(
    ("address", "hosts", "allowed", "private"),
    [
        ("127.0.0.1", None, ["127.0.0.1", "::1", "localhost"], True),
        ("127.0.0.1", ["class.example"], ["class.example"], False),
        ("127.0.0.1", [], [], False),
        ("0.0.0.0", None, [], False),
    ],
)
def test_a_loopback_server_allows_only_its_own_names_unless_told(
    monkeypatch, address, hosts, allowed, private
):
    options = {"server.address": address, "server.allowedHosts": hosts or []}
    monkeypatch.setattr(config, "get_option", options.get)
    monkeypatch.setattr(config, "set_option", options.__setitem__)
    monkeypatch.setattr(config, "is_manually_set", lambda _: hosts is not None)
    network.refuse_other_hosts()
    assert (options["server.allowedHosts"], network.only_this_machine()) == (allowed, private)
