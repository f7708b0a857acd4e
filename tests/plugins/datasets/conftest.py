import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import pytest

from simbench_plugins.datasets import tagatune_files, things

REGISTERS = (tagatune_files.FILES, things.FILES)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = unquote(self.path[1:])
        self.server.asked.append(name)
        if name not in self.server.files:
            self.send_error(404)
            return
        content = self.server.files[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if name in self.server.broken_off else content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A local server that stands in for every public address, with an empty cache and no SIMBENCH_DATA.

    `publish(name, content)` serves a file and pins its checksum; `asked` lists the requests.
    """
    monkeypatch.delenv("SIMBENCH_DATA", raising=False)
    monkeypatch.setenv("SIMBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def change(name=None, **changes):
        for register in REGISTERS:
            for key, file in register.items():
                if name in (None, file.name):
                    monkeypatch.setitem(register, key, replace(file, **changes))

    def publish(name, content):
        local.files[name] = content
        change(name, sha256=hashlib.sha256(content).hexdigest())

    with HTTPServer(("127.0.0.1", 0), Handler) as local:
        local.files, local.asked, local.broken_off, local.publish = {}, [], set(), publish
        change(base=f"http://127.0.0.1:{local.server_port}/")
        threading.Thread(target=local.serve_forever, args=(0.01,), daemon=True).start()
        yield local
        local.shutdown()


@pytest.fixture
def public_data(real_data, server, monkeypatch):
    """The public data, where a file that is not there is asked of the local server."""
    monkeypatch.setenv("SIMBENCH_DATA", str(real_data))
    return real_data
