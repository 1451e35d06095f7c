"""A stand-in for the chess sites, on loopback."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import tabiya

INTERNAL_ERROR = b'{"code":0,"message":"An internal error has occurred. Please contact us."}'


class StandIn(BaseHTTPRequestHandler):
    """Serves `pages`. Each request first takes one of `faults`.

    A fault is a status, "cut", "internal error", an address to redirect to, or None.
    """

    def do_GET(self):
        site, address = self.server.site, urlsplit(self.path)
        site.requests.append((address.path, dict(parse_qsl(address.query)), self.headers))
        fault = site.faults.pop(0) if site.faults else None
        if fault == "internal error" or str(fault).startswith("http"):
            self.send_response(404 if fault == "internal error" else 302)
            self.send_header("Location", fault)
            self.end_headers()
            return self.wfile.write(INTERNAL_ERROR)
        if isinstance(fault, int) or address.path not in site.pages:
            return self.send_error(fault or 404)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if site.ranges else 0
        body = site.pages[address.path][start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(body))
        self.send_header("ETag", site.version)
        self.end_headers()
        return self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def log_message(self, *arguments):
        pass


@contextmanager
def stand_in(pages):
    site = SimpleNamespace(faults=[], requests=[], waits=[], ranges=True, version="v1")
    site.pages = pages
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.site, site.address = site, f"http://127.0.0.1:{server.server_port}"
        site.get = partial(tabiya.download_games, server=site.address)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield site
        finally:
            server.shutdown()
