"""Writes a DLL that has only imports and exports. A linker would take a thousand times as long."""

import struct
from dataclasses import dataclass, field

START = 0x1000  # The address of the one section.
HEADER_BYTES = 0x200
AMD64 = 0x8664
ARM64 = 0xAA64
EXPORTS, IMPORTS, RESOURCES, DELAY_IMPORTS = 0, 1, 2, 13

Imports = dict[str, list[str | int]]  # For each DLL, names or ordinals.


@dataclass
class TinyDll:
    names: dict[str, str | None] = field(default_factory=dict)  # With a forwarder, if it is one.
    ordinals: list[int] = field(default_factory=list)  # Of the exports without a name, from 100 on.
    imports: Imports = field(default_factory=dict)
    delayed: Imports = field(default_factory=dict)
    machine: int = AMD64
    toolset: int = 0  # The minor number of the linker's version 14.
    version: tuple[int, int] | None = None

    def content(self) -> bytes:
        section = Section()
        code = section.add(b"\xc3")
        directories = {EXPORTS: section.add_exports(self, code)}
        if self.imports:
            directories[IMPORTS] = section.add_imports(self.imports)
        if self.delayed:
            directories[DELAY_IMPORTS] = section.add_delay_imports(self.delayed)
        if self.version:
            directories[RESOURCES] = section.add_version(*self.version)
        data = bytes(section.data) + bytes(-len(section.data) % HEADER_BYTES)
        return headers(self, directories, len(data)) + data


class Section:
    def __init__(self) -> None:
        self.data = bytearray()

    def add(self, content: bytes) -> int:
        self.data += bytes(-len(self.data) % 8)
        self.data += content
        return START + len(self.data) - len(content)

    def add_text(self, text: str) -> int:
        return self.add(text.encode() + b"\0")

    def add_numbers(self, kind: str, numbers: list[int]) -> int:
        return self.add(struct.pack(f"<{len(numbers)}{kind}", *numbers))

    def add_exports(self, dll: TinyDll, code: int) -> tuple[int, int]:
        """An address within the directory is that of a forwarder."""
        directory = self.add(bytes(40))
        names = sorted(dll.names)
        addresses = [
            self.add_text(dll.names[one] or "") if dll.names[one] else code for one in names
        ]
        addresses += [0] * (max(dll.ordinals, default=0) - len(addresses))
        for ordinal in dll.ordinals:
            addresses[ordinal - 1] = code
        tables = [
            self.add_numbers("I", addresses),
            self.add_numbers("I", [self.add_text(one) for one in names]),
            self.add_numbers("H", list(range(len(names)))),
        ]
        fields = [self.add_text("tiny.dll"), 1, len(addresses), len(names), *tables]
        struct.pack_into("<7I", self.data, directory - START + 12, *fields)
        return directory, START + len(self.data) - directory

    def add_version(self, major: int, minor: int) -> tuple[int, int]:
        """A tree of type, name and language, whose one leaf has the numbers."""
        is_table, version_type, signature = 1 << 31, 16, 0xFEEF04BD
        info = self.add(bytes(40) + struct.pack("<4I", signature, 0, major << 16 | minor, 0))
        steps = [(version_type, is_table | 24), (1, is_table | 48), (0, 72)]
        tree = b"".join(struct.pack("<14xHII", 1, *step) for step in steps)
        return self.add(tree + struct.pack("<4I", info, 56, 0, 0)), len(tree) + 16

    def add_thunks(self, symbols: list[str | int]) -> int:
        thunks = [
            1 << 63 | one if isinstance(one, int) else self.add_text("\0\0" + one)
            for one in symbols
        ]
        return self.add_numbers("Q", [*thunks, 0])

    def add_imports(self, imports: Imports) -> tuple[int, int]:
        fields = []
        for name, symbols in imports.items():
            fields += [
                self.add_thunks(symbols),
                0,
                0,
                self.add_text(name),
                self.add_thunks(symbols),
            ]
        return self.add_numbers("I", fields + [0] * 5), 20 * (len(imports) + 1)

    def add_delay_imports(self, imports: Imports) -> tuple[int, int]:
        fields = []
        for name, symbols in imports.items():
            handle = self.add(bytes(8))
            fields += [1, self.add_text(name), handle, self.add_thunks(symbols)]
            fields += [self.add_thunks(symbols), 0, 0, 0]
        return self.add_numbers("I", fields + [0] * 8), 32 * (len(imports) + 1)


def headers(dll: TinyDll, directories: dict[int, tuple[int, int]], size: int) -> bytes:
    is_dll, may_move, is_code_and_data = 0x2022, 0x160, 0xE0000060
    image_bytes = START + size + -size % START
    content = b"MZ".ljust(0x3C, b"\0") + struct.pack("<I", 0x40) + b"PE\0\0"
    content += struct.pack("<HHIIIHH", dll.machine, 1, 0, 0, 0, 240, is_dll)
    content += struct.pack(
        "<HBB5IQII", 0x20B, 14, dll.toolset, size, 0, 0, 0, START, 0x180000000, START, HEADER_BYTES
    )
    content += struct.pack(
        "<6H4IHH", 6, 0, 0, 0, 6, 0, 0, image_bytes, HEADER_BYTES, 0, 3, may_move
    )
    content += struct.pack("<4QII", 1 << 20, START, 1 << 20, START, 0, 16)
    for position in range(16):
        content += struct.pack("<II", *directories.get(position, (0, 0)))
    content += struct.pack("<8s4I12xI", b".all", size, START, size, HEADER_BYTES, is_code_and_data)
    return content.ljust(HEADER_BYTES, b"\0")
