"""A connection that a test can break: a TCP proxy between two ports of 127.0.0.1."""

import socket
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread
from urllib.parse import urlsplit


class Proxy(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, server_url):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.server_url = server_url
        self.clients = set()
        self.is_cut = self.loses_replies = False
        Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    @contextmanager
    def cut(self):
        """Drop every connection, and each new one until the block ends."""
        self.is_cut = True
        _hang_up(*self.clients)
        try:
            yield
        finally:
            self.is_cut = self.loses_replies = False

    def lose_replies(self):
        """Until the next cut ends, the server hears the browser but its answers never arrive."""
        self.loses_replies = True

    def __exit__(self, *error):
        self.shutdown()
        _hang_up(*self.clients)
        self.server_close()


class _Relay(BaseRequestHandler):
    def handle(self):
        proxy, client = self.server, self.request
        proxy.clients.add(client)
        if not proxy.is_cut:
            address = ("127.0.0.1", urlsplit(proxy.server_url).port)
            with suppress(ConnectionError), socket.create_connection(address) as upstream:
                replies = Thread(target=_copy, args=[upstream, client, lambda: proxy.loses_replies])
                replies.start()
                _copy(client, upstream, lambda: False)
                replies.join()
        proxy.clients.discard(client)


def _copy(source, target, is_lost):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            if not is_lost():
                target.sendall(data)
    _hang_up(source, target)


def _hang_up(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
