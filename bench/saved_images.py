"""Writes container images as `docker save` and `skopeo copy` do, from layers that are tar files."""

import gzip
import hashlib
import io
import json
import platform
import subprocess
import tarfile
from collections.abc import Sequence
from pathlib import Path

ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write_members(path: Path, members: dict[str, bytes]) -> Path:
    with tarfile.open(path, "w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return path


def config_of(layers: Sequence[bytes], variables: Sequence[str], architecture: str) -> bytes:
    hashes = [f"sha256:{digest(layer)}" for layer in layers]
    config = {
        "os": "linux",
        "architecture": architecture,
        "config": {"Env": list(variables)},
        "rootfs": {"type": "layers", "diff_ids": hashes},
    }
    return json.dumps(config).encode()


def write_docker_image(path: Path, layers: Sequence[bytes], variables: Sequence[str] = ()) -> Path:
    config = config_of(layers, variables, ARCHITECTURE)
    members = {f"{digest(b'id' + layer)}/layer.tar": layer for layer in layers}
    manifest = [{"Config": f"{digest(config)}.json", "Layers": list(members)}]
    members |= {f"{digest(config)}.json": config, "manifest.json": json.dumps(manifest).encode()}
    return write_members(path, members)


def write_oci_image(
    path: Path,
    layers: Sequence[bytes],
    variables: Sequence[str] = (),
    architecture: str = ARCHITECTURE,
) -> Path:
    """Its layers are packed with gzip and with zstd in turn."""
    members = {"oci-layout": b'{"imageLayoutVersion": "1.0.0"}'}

    def add(content: bytes, kind: str) -> dict[str, object]:
        members[f"blobs/sha256/{digest(content)}"] = content
        media_type = f"application/vnd.oci.image.{kind}"
        return {
            "mediaType": media_type,
            "digest": f"sha256:{digest(content)}",
            "size": len(content),
        }

    packed = [
        add(subprocess.check_output(["zstd", "-c"], input=layer), "layer.v1.tar+zstd")
        if number % 2
        else add(gzip.compress(layer, 1), "layer.v1.tar+gzip")
        for number, layer in enumerate(layers)
    ]
    config = add(config_of(layers, variables, architecture), "config.v1+json")
    manifest = json.dumps({"schemaVersion": 2, "config": config, "layers": packed}).encode()
    index = {"schemaVersion": 2, "manifests": [add(manifest, "manifest.v1+json")]}
    return write_members(path, members | {"index.json": json.dumps(index).encode()})
