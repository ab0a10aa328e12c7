"""A small index behind `symdb serve`, and the schema that its replies follow."""

import json
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

import jsonschema

from servers import free_port, started

ROOT = Path(__file__).parents[2]


SCHEMA = json.loads((ROOT / "api/schema.json").read_text())


OLD, NEW = "_ZN3lib5parseEi", "_ZN3lib5parseEib"


ERROR = f"ImportError: /srv/e/lib/python3.11/site-packages/app/ext.so: undefined symbol: {OLD}"


def validate(command, reply):
    jsonschema.validate(reply, {"$ref": f"#/$defs/{command}", "$defs": SCHEMA["$defs"]})
    return reply


def fetch(url, data=None, **headers):
    try:
        with urllib.request.urlopen(urllib.request.Request(url, data, headers)) as reply:
            return reply.status, reply.read(), reply.headers
    except urllib.error.HTTPError as error:
        return error.code, error.read(), error.headers


def serve(symdb, *flags):
    port = free_port()
    return started([*symdb.command, "serve", "--port", port, *flags], port)
