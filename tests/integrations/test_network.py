"""DNS and sockets are mocks throughout: nothing here makes a connection."""

import io
import socket
from unittest.mock import MagicMock, Mock

import pytest

from experiments.integrations import network
from experiments.integrations.email import smtp
from experiments.integrations.ses import sns
from experiments.models.campaign import Mailer

PUBLIC = "93.184.216.34"
PRIVATE = [
    *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254"),
    *("100.64.0.1", "192.0.0.192", "168.63.129.16", "198.18.0.1", "224.0.0.1", "255.255.255.255"),
    *("::1", "::", "fe80::1", "fd00:ec2::254", "fec0::1", "ff02::1", "::ffff:127.0.0.1"),
    *("::127.0.0.1", "64:ff9b::a00:1", "64:ff9b:1::1", "2002:7f00:1::1", "2001::1"),
]


@pytest.fixture(autouse=True)
def dial(monkeypatch):
    connection = MagicMock()
    connection.__enter__.return_value = connection
    connection.getsockname.return_value = ("10.0.0.2", 50_000)
    connection.makefile.return_value = io.BytesIO(b"HTTP/1.1 204 No Content\r\n\r\n")
    monkeypatch.setattr(socket, "create_connection", Mock(return_value=connection))
    return socket.create_connection


@pytest.fixture(autouse=True)
def dns(monkeypatch):
    """Takes the addresses of each answer in turn."""
    monkeypatch.setattr(socket, "getaddrinfo", Mock(side_effect=AssertionError))

    def answer(*answers):
        socket.getaddrinfo.side_effect = [
            [(0, 0, 0, "", (a, 80)) for a in each] for each in answers
        ]

    return answer


@pytest.mark.parametrize("address", PRIVATE)
def test_a_name_with_any_private_address_is_not_dialled(address, dns, dial):
    dns([PUBLIC, address])
    with pytest.raises(network.PrivateHostError, match="LIFTWISE_PRIVATE_HOSTS"):
        network.request("POST", "http://hooks.example/", 5)
    dial.assert_not_called()


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_the_address_that_was_checked_is_the_one_dialled(address, dns, dial):
    dns([address], ["127.0.0.1"])
    assert network.request("POST", "http://hooks.example/é?a=%20", 5).status == 204
    assert [call.args[0] for call in dial.call_args_list] == [(address, 80)]
    sent = dial.return_value.sendall.call_args_list[0].args[0]
    assert sent.startswith(b"POST /%C3%A9?a=%20 HTTP/1.1\r\nHost: hooks.example\r\n")
    with pytest.raises(network.PrivateHostError):
        network.request("POST", "http://hooks.example/", 5)


def test_a_redirect_is_not_followed(dns, dial):
    dns([PUBLIC])
    answer = b"HTTP/1.1 307 Moved\r\nLocation: http://10.0.0.1/\r\nContent-Length: 0\r\n\r\n"
    dial.return_value.makefile.return_value = io.BytesIO(answer)
    assert network.request("POST", "http://hooks.example/", 5).status == 307
    assert dial.call_count == 1


def test_nothing_is_said_to_this_machines_own_public_address(dns, dial):
    dns([PUBLIC])
    dial.return_value.getsockname.return_value = (PUBLIC, 50_000)
    with pytest.raises(network.PrivateHostError):
        network.request("POST", "http://hooks.example/", 5)
    dial.return_value.sendall.assert_not_called()


def test_the_operator_can_allow_a_host_on_one_port(dns, settings):
    settings.LIFTWISE_PRIVATE_HOSTS = ["Chat.internal:8065"]
    dns(*[["10.0.0.5"]] * 3)
    assert network.request("POST", "http://chat.internal:8065/", 5).status == 204
    for url in ("http://chat.internal:6379/", "http://other.internal:8065/"):
        with pytest.raises(network.PrivateHostError):
            network.request("POST", url, 5)


def test_mail_servers_and_sns_go_through_the_same_guard(dns, dial):
    dns(["10.0.0.5"], ["10.0.0.5"])
    with (
        pytest.raises(smtp.ServerError, match="private"),
        smtp.session(Mailer(host="m.example"), 5),
    ):
        pass
    with pytest.raises(network.PrivateHostError):
        sns.fetch_certificate("https://sns.example/guarded.pem")
    dial.assert_not_called()
