#!/usr/bin/env python3
"""Check each Linux package of the built-in index, together with the versions that it pins itself.

Its makers tested that set, so each finding printed here needs a real import to bear it out.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

SYMDB = Path(os.environ.get("SYMDB_BUILD", Path(__file__).parents[1] / "build")) / "symdb"


def ask(*words: str, text: str = "") -> Any:
    command = [str(SYMDB), "--db", "@builtin", *words, "--json"]
    return json.loads(subprocess.run(command, input=text, capture_output=True, text=True).stdout)


def python_of(artifact: Any) -> str:
    found = re.search(r"(?:cp|py)3(\d+)-(?!abi3)", " ".join(artifact["tags"]))
    if artifact["package"] == "python":
        return ".".join(artifact["version"].split(".")[:2])
    return f"3.{found[1]}" if found else "3.11"


def wheel_lock(artifact: Any, arch: str) -> list[str]:
    target = {"python_version": python_of(artifact), "platform_machine": arch, "extra": ""}
    lines = [f"{artifact['package']}=={artifact['version']}"]
    for requirement in map(Requirement, artifact["dependencies"]):
        is_pin = re.fullmatch(r"==[^,*]+", str(requirement.specifier))
        if is_pin and (requirement.marker is None or requirement.marker.evaluate(target)):
            lines.append(f"{requirement.name}{requirement.specifier}")
    return lines


def conda_lock(artifact: Any) -> list[str]:
    lines = [f"# platform: {artifact['subdir']}"]
    lines.append(f"{artifact['package']}={artifact['version']}={artifact['build']}")
    pins = (re.fullmatch(r"(\S+) =*([\d.]+) ([\w.]+)", text) for text in artifact["dependencies"])
    return lines + ["=".join(pin.groups()) for pin in pins if pin]


def outcome(listed: Any) -> str:
    (artifact,) = ask("show", listed["sha256"])["artifacts"]
    is_arm = "aarch64" in f"{artifact['artifact']} {artifact['subdir']}"
    arch = "aarch64" if is_arm else "x86_64"
    lock = conda_lock(artifact) if artifact["ecosystem"] == "conda" else wheel_lock(artifact, arch)
    target = ["--python", python_of(artifact), "--arch", arch]
    reply = ask("check", "-", *target, "--allow-unchecked", text="\n".join(lock))
    if "findings" not in reply:
        print(f"{artifact['artifact']}: {reply['error']['message']}")
        return "refused"
    for finding in reply["findings"]:
        print(f"{artifact['artifact']}: {finding['cause']}: {finding['summary']}")
    return "with findings" if reply["findings"] else "without findings"


def main() -> int:
    artifacts = ask("list", "--os", "linux", "--limit", "0")["artifacts"]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        print(dict(Counter(pool.map(outcome, artifacts))))
    return 0


if __name__ == "__main__":
    sys.exit(main())
