"""Binaries of other systems, and libraries that are large enough to skim."""

import tempfile
import zlib
from pathlib import Path

from builders import dll, exporting, library, mach_o

ITANIUM = "_ZN3lib5parseEi"


def parse(parameters, system):
    source = f"namespace lib {{ EXPORT void parse({parameters}) {{}} }}"
    if system == "linux":
        return exporting(ITANIUM + "b" * ("bool" in parameters))
    if system == "macos":
        return mach_o(source, "-DEXPORT=", "-Wl,-install_name,@rpath/libcore.dylib")
    return dll(source, "-DEXPORT=__declspec(dllexport)")


def with_zlib(level, strategy=zlib.Z_DEFAULT_STRATEGY, memory=8, module=zlib, flush=None):
    def pack(content):
        packer = module.compressobj(level, zlib.DEFLATED, -15, memory, strategy)
        pieces = []
        for start in range(0, len(content), 100_000):
            pieces.append(packer.compress(content[start : start + 100_000]))
            pieces.append(packer.flush(flush) if flush else b"")
        return b"".join(pieces) + packer.flush()

    return pack


def padded_library(rng, padding, count, *flags):
    """Its constants are noise, text and a deflate stream, whose blocks are not the member's."""
    names = [f"name_{rng.getrandbits(rng.randrange(16, 200)):x}_{n}" for n in range(count)]
    text = " ".join(rng.choices(names, k=padding // 100)).encode()
    parts = [
        rng.randbytes(padding // 2),
        text,
        with_zlib(6)(bytes(rng.choices(range(99), k=padding // 3))),
    ]
    rng.shuffle(parts)
    source = "".join(
        f"void {name}_in(void); void {name}(void) {{ {name}_in(); }}" for name in names
    )
    with tempfile.NamedTemporaryFile() as constants:
        Path(constants.name).write_bytes(b"".join(parts))
        source += f'__asm__(".section .rodata; .incbin \\"{constants.name}\\"");'
        return library(source, "-nostdlib", *flags, script="V1 { name_*; };")
