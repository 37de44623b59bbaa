"""Serves the demo shop's one page on a port of its own: variants' code runs on that origin."""

import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Shop(ThreadingHTTPServer):
    page = b""

    @classmethod
    def beside(cls, host: str, port: int) -> "Shop":
        """On the next port if it is free, else on any."""
        host = {"::": "0.0.0.0", "::1": "127.0.0.1"}.get(host, host)
        try:
            return cls((host, port + 1), _Handler)
        except (OSError, OverflowError):
            return cls((host, 0), _Handler)

    @property
    def url(self) -> str:
        name = urlsplit(os.environ["LIFTWISE_URL"]).hostname
        return f"http://{'localhost' if name in ('127.0.0.1', '::1') else name}:{self.server_port}/"

    def open(self, page: str) -> None:
        self.page = page.encode()
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    server: Shop

    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(self.server.page)

    def log_message(self, format: str, *args: object) -> None:
        pass
