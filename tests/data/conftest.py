import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from lattice_re.cli.main import main


@pytest.fixture
def inputs():
    return Path(__file__).parent / "inputs"


@pytest.fixture
def expected(inputs):
    return [json.loads(line) for line in (inputs / "expected.jsonl").read_bytes().splitlines()]


@pytest.fixture
def public_data():
    folder = Path(__file__).parents[3] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture
def saved(tmp_path):
    """Writes text, or objects as JSON Lines, byte for byte."""

    def save(name, content, encoding="utf-8"):
        if not isinstance(content, str):
            content = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in content)
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def convert(capsys):
    """Runs a conversion that must succeed, and gives its rows."""

    def run(*arguments):
        status = main(["convert", *map(str, arguments)])
        out, run.messages = capsys.readouterr()
        assert status == 0, run.messages
        return [json.loads(line) for line in out.split("\n") if line]

    return run


@pytest.fixture
def refusal(capsys):
    """Runs a conversion that must fail, and gives its one error line."""

    def run(*arguments):
        assert main(["convert", *map(str, arguments)]) == 1
        (line,) = (line for line in capsys.readouterr().err.splitlines() if line.startswith("error:"))
        return line

    return run


@pytest.fixture
def serve():
    """Starts a loopback server from a function of the path to (body, headers), or to None for 404."""
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                found = answer(self.path)
                body, headers = found or (b"", {"X-Error-Code": "EntryNotFound"})
                self.send_response(200 if found else 404)
                for name, value in {"Content-Length": str(len(body)), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                if self.command != "HEAD":
                    self.wfile.write(body)

            do_GET = do_HEAD = do_POST = respond

            def log_message(self, *arguments):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
