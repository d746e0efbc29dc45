"""An https brain, with proxies and certificates. The stand-in proxy leads every name to the stand-in brain."""

import contextlib
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading

import certifi
import pytest

from test.conftest import USER_PATH
from test.fakes import server
from test.fakes.brains import free_port, use_url
from test.fakes.fixtures import UNAVAILABLE, VERIFIED, state_of

HOST = "brain.test"


class Tunnel(socketserver.StreamRequestHandler):
    """Speaks SOCKS 5 or HTTP's CONNECT, whichever the client opens with."""

    def handle(self):
        if self.rfile.read(1) == b"\x05":
            self.greet_by_socks()
        else:
            self.greet_by_http()
        with socket.create_connection(self.server.brain) as brain, contextlib.suppress(OSError):
            other_end = {brain: self.connection, self.connection: brain}
            while True:
                sender = select.select(list(other_end), [], [])[0][0]
                data = sender.recv(65_536)
                if not data:
                    return
                other_end[sender].sendall(data)

    def greet_by_socks(self):
        self.rfile.read(self.rfile.read(1)[0])  # The ways to log in
        self.wfile.write(b"\x05\x00")
        name_length = self.rfile.read(5)[-1]
        self.server.asked.append(self.rfile.read(name_length + 2)[:-2].decode())
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))

    def greet_by_http(self):
        self.server.asked.append(self.rfile.readline().split()[1].decode().partition(":")[0])
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """A self-signed certificate for HOST, in one file with its key."""
    openssl = shutil.which("openssl", path=USER_PATH)
    if not openssl:
        pytest.skip("openssl is not on PATH")
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "-"]
    names = ["-subj", f"/CN={HOST}", "-addext", f"subjectAltName=DNS:{HOST}"]
    file = tmp_path_factory.mktemp("tls") / "brain.pem"
    file.write_bytes(
        subprocess.run([openssl, "req", "-x509", *key, *names], capture_output=True, check=True).stdout
    )
    return file


@pytest.fixture
def brain(fake, certificate, monkeypatch):
    """The stand-in at https://HOST, a name that resolves to it without a look-up."""
    stand_in = fake("http")
    stand_in.server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    stand_in.server.tls.load_cert_chain(certificate)
    resolve = socket.getaddrinfo
    monkeypatch.setattr("socket.getaddrinfo", lambda _, *rest: resolve("127.0.0.1", *rest))
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    use_url(f"https://{HOST}:{stand_in.server.server_port}/mcp", server.TOKEN, monkeypatch)
    return stand_in


@pytest.fixture
def proxy(brain):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as tunnel:
        tunnel.daemon_threads = True
        tunnel.brain = brain.server.server_address
        tunnel.asked = []
        tunnel.netloc = f"127.0.0.1:{tunnel.server_address[1]}"
        threading.Thread(target=tunnel.serve_forever, args=(0.01,), daemon=True).start()
        yield tunnel
        tunnel.shutdown()


@pytest.mark.parametrize(
    ("variable", "scheme"),
    [
        ("ALL_PROXY", "socks5h://"),
        ("all_proxy", "socks5://"),
        ("HTTPS_PROXY", "http://"),
        ("https_proxy", ""),
    ],
)
def test_a_save_goes_through_the_proxy(proxy, save, monkeypatch, variable, scheme):
    monkeypatch.setenv(variable, scheme + proxy.netloc)
    monkeypatch.setenv("NO_PROXY", "localhost,[::1],fd00::/8")
    assert state_of(save()) == VERIFIED
    assert proxy.asked == [HOST]


@pytest.mark.parametrize("no_proxy", [f"[::1], {HOST}", ".test", "*"])
def test_no_proxy_leads_past_the_proxy(proxy, save, monkeypatch, no_proxy):
    monkeypatch.setenv("HTTPS_PROXY", proxy.netloc)
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert state_of(save()) == VERIFIED
    assert proxy.asked == []


def test_a_proxy_for_other_traffic_is_not_even_parsed(brain, save, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "gopher://[")
    assert state_of(save()) == VERIFIED


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("ALL_PROXY", "socks4://me:hunter2x9@127.0.0.1:{port}"),
        ("HTTPS_PROXY", "http://me:hunter2x9@127.0.0.1:{port}"),
        ("HTTPS_PROXY", "http://127.0.0.1:port"),
        ("SSL_CERT_FILE", "/no/such/file.pem"),
        ("SSL_CERT_FILE", __file__),
    ],
)
def test_a_setting_that_cannot_work_is_named(brain, save, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value.format(port=free_port()))
    result = save()
    assert state_of(result) == UNAVAILABLE
    assert variable in result["stderr"]
    assert "hunter2x9" not in str(result)


def test_a_folder_of_authorities_counts_beside_a_file(brain, certificate, save, monkeypatch, tmp_path):
    shutil.copy(certificate, tmp_path)
    subprocess.run([shutil.which("openssl", path=USER_PATH), "rehash", tmp_path], check=True)
    monkeypatch.setenv("SSL_CERT_FILE", certifi.where())
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    assert state_of(save()) == VERIFIED


def test_an_unknown_certificate_gets_no_token(brain, save, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "CERTIFICATE_VERIFY_FAILED" in save()["stderr"]
    assert brain.calls() == []
