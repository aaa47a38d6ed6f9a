"""Enough of the Hub's HTTP interface, on loopback, for the real client to push and to load by name."""

import base64
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN, OWNER = "hf_stand_in_token", "tester"


class HubStandIn(ThreadingHTTPServer):
    """`repos` maps a name to its `private` flag and its `files`. Uploads to a name with "broken" in it break."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repos, self.blobs = {}, {}
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def environment(self, token=TOKEN):
        return {"HF_ENDPOINT": self.url, "HF_TOKEN": token, "HF_HUB_DISABLE_XET": "1", "no_proxy": "127.0.0.1"}

    def commit(self, name):
        return hashlib.sha1(repr(sorted(self.repos[name]["files"].items())).encode()).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, body, status=200, **headers):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def do_PUT(self):
        length = int(self.headers["Content-Length"])
        if "broken" in self.path:
            self.rfile.read(length // 2)
            return  # the connection closes with no answer
        self.server.blobs[self.path.rpartition("/")[2]] = self.rfile.read(length)
        self.reply({})

    def do_POST(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if path == "/api/validate-yaml":
            return self.reply({"errors": [], "warnings": []})
        if self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return self.reply({"error": "Invalid credentials"}, 401)
        if path == "/api/repos/create":
            request = json.loads(body)
            name = f"{request.get('organization') or OWNER}/{request['name']}"
            status, private = 409 if name in hub.repos else 200, request.get("visibility") == "private"
            hub.repos.setdefault(name, {"private": private or bool(request.get("private")), "files": {}})
            return self.reply({"url": f"{hub.url}/{name}"}, status)
        if "/preupload/" in path:
            paths = (file["path"] for file in json.loads(body)["files"])
            modes = {x: "lfs" if x.endswith(".safetensors") else "regular" for x in paths}
            return self.reply({"files": [{"path": x, "uploadMode": modes[x], "shouldIgnore": False} for x in modes]})
        if path.endswith(".git/info/lfs/objects/batch"):
            place = f"{hub.url}/upload{path.partition('.git')[0]}"
            objects = [
                x | {"actions": {"upload": {"href": f"{place}/{x['oid']}"}}} for x in json.loads(body)["objects"]
            ]
            return self.reply({"transfer": "basic", "objects": objects})
        name = re.fullmatch(r"/api/models/(.+)/commit/main", path)[1]
        for line in map(json.loads, body.splitlines()):
            file = line["value"]
            if line["key"] in ("file", "lfsFile"):
                content = hub.blobs[file["oid"]] if "oid" in file else base64.b64decode(file["content"])
                hub.repos[name]["files"][file["path"]] = content
        self.reply({"commitUrl": f"{hub.url}/{name}/commit/{hub.commit(name)}", "commitOid": hub.commit(name)})

    def do_GET(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        match = re.fullmatch(r"(?:/api/models)?/([^/]+/[^/]+)(?:/(\w+)/[^/]+/?(.*))?", path)
        if not match or match[1] not in hub.repos:
            return self.reply({}, 404, X_Error_Code="RepoNotFound")
        name, action, file = match.groups()
        files, commit = hub.repos[name]["files"], hub.commit(name)
        if file and file not in files:
            return self.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=commit)
        if action == "resolve":
            return self.reply(files[file], ETag=hashlib.sha1(files[file]).hexdigest(), X_Repo_Commit=commit)
        if action == "tree":
            return self.reply([{"type": "file", "path": x, "size": len(files[x]), "oid": x} for x in files])
        self.reply({"id": name, "sha": commit, "siblings": [{"rfilename": x} for x in files]})

    do_HEAD = do_GET
