import pytest
import streamlit as st
from streamlit import config

from longtail.ui.state import network


@pytest.mark.parametrize(
    ("host", "base", "address"),
    [
        ("127.0.0.1", "", "http://127.0.0.1:8600"),
        ("0.0.0.0", "/class/longtail/", "http://localhost:8600/class/longtail"),
        ("::1", "longtail", "http://[::1]:8600/longtail"),
    ],
)
def test_the_browser_is_sent_where_the_pages_are(monkeypatch, host, base, address):
    options = {"server.address": host, "browser.serverPort": 8600, "server.baseUrlPath": base}
    monkeypatch.setattr(st, "get_option", options.get)
    assert network.own_url() == address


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
    monkeypatch.setattr(st, "get_option", options.get)
    monkeypatch.setattr(config, "set_option", options.__setitem__)
    monkeypatch.setattr(config, "is_manually_set", lambda _: hosts is not None)
    network.refuse_other_hosts()
    assert (options["server.allowedHosts"], network.only_this_machine()) == (allowed, private)
