"""HTTP servers of the tests' own, on loopback."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace


@contextmanager
def listening(answer, *, tls=None):
    """`answer(request)` returns (status, headers, body). A body that is no bytes is sent piece by piece."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = SimpleNamespace(path=self.path, headers=dict(self.headers), body=body)
            listener.requests.append(request)
            status, headers, content = listener.answer(request)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [content] if isinstance(content, bytes) else content:
                self.wfile.write(piece)

        do_GET = do_POST

        def log_message(self, *args):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

        def handle_error(self, request, address):
            """A client that hangs up is part of these tests."""

    with Server(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        port = server.server_address[1]
        listener = SimpleNamespace(answer=answer, requests=[], port=port, url=f"http://127.0.0.1:{port}")
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield listener
        finally:
            server.shutdown()
