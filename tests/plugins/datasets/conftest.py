import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import quote, unquote

import pytest

from simbench_plugins.datasets import download, tagatune_files, things
from simbench_plugins.datasets.studies.register import register

REGISTERS = (tagatune_files.FILES, things.FILES, *register().values())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = unquote(self.path[1:])
        self.server.asked.append(name)
        faults = self.server.faults.get(name)
        fault = faults.pop(0) if faults else None if name in self.server.files else 404
        if isinstance(fault, int):
            self.send_error(fault)
            return
        content = b"altered" if fault == "altered" else self.server.files[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if fault == "cut" else content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A local server that stands in for every public address, with an empty cache and no SIMBENCH_DATA.

    `publish(name, content)` serves a file and pins its checksum; `asked` lists the requests.
    `faults[name]` lists what the next requests get in its place: a status, "cut" or "altered".
    """
    monkeypatch.delenv("SIMBENCH_DATA", raising=False)
    monkeypatch.setenv("SIMBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def publish(name, content):
        local.files[name] = content
        for files in REGISTERS:
            for key, file in files.items():
                if file.name == name:
                    monkeypatch.setitem(files, key, replace(file, sha256=hashlib.sha256(content).hexdigest()))

    with HTTPServer(("127.0.0.1", 0), Handler) as local:
        local.files, local.asked, local.faults, local.publish = {}, [], {}, publish
        base = f"http://127.0.0.1:{local.server_port}/"
        monkeypatch.setattr(download.PublicFile, "url", property(lambda file: base + quote(file.name)))
        monkeypatch.setattr(download, "PAUSES", (0, 0, 0))
        threading.Thread(target=local.serve_forever, args=(0.01,), daemon=True).start()
        yield local
        local.shutdown()


@pytest.fixture
def public_data(real_data, server, monkeypatch):
    """The public data, where a file that is not there is asked of the local server."""
    monkeypatch.setenv("SIMBENCH_DATA", str(real_data))
    return real_data
