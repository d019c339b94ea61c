"""Outlook's .msg and Excel's .xls at any size, and the compound file that holds both (MS-CFB)."""

import struct

_FREE, _END, _TABLE_SECTOR, _LIST_SECTOR = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD, 0xFFFFFFFC
_SECTOR = 512
_LARGE_STREAM = 4096
_LISTED_IN_HEADER = 109
_RECORD_BYTES = 8224

SLOW_RTF = rb"{\fonttbl" + rb"\f0\fcharset0 " * 2000
"""Fonts with no semicolon after them."""


class _Sectors:
    def __init__(self, size):
        self.size, self.content, self.links = size, bytearray(), []

    def add(self, content):
        """Returns the first sector that it takes."""
        if not content:
            return _END
        first = len(self.links)
        self.content += content + bytes(-len(content) % self.size)
        self.links += [*range(first + 1, len(self.content) // self.size), _END]
        return first


def compound_file(tree):
    """A dict is a folder, and bytes are a stream."""
    entries, small, large = [], _Sectors(64), _Sectors(_SECTOR)

    def add(siblings):
        """As a balanced search tree, whose top is returned."""
        if not siblings:
            return _FREE
        (name, content), place = siblings[middle := len(siblings) // 2], len(entries)
        entries.append(None)
        sides = add(siblings[:middle]), add(siblings[middle + 1 :])
        if isinstance(content, dict):
            entries[place] = _entry(name, 1, *sides, add(_in_order(content)), 0, 0)
        else:
            start = (small if len(content) < _LARGE_STREAM else large).add(content)
            entries[place] = _entry(name, 2, *sides, _FREE, start, len(content))
        return place

    entries.append(None)
    top = add(_in_order(tree))
    root = (top, large.add(small.content), len(small.content))
    entries[0] = _entry("Root Entry", 5, _FREE, _FREE, *root)
    small_table = _numbers(small.links)
    starts = large.add(b"".join(entries)), large.add(small_table)
    return _with_tables(large, *starts, len(small_table) // _SECTOR)


def _in_order(folder):
    return sorted(folder.items(), key=lambda pair: (len(pair[0]), pair[0].upper()))


def _entry(name, kind, *places):
    return struct.pack(
        "<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, *places
    )


def _numbers(numbers):
    packed = struct.pack(f"<{len(numbers)}I", *numbers)
    return packed + b"\xff" * (-len(packed) % _SECTOR)


def _with_tables(sectors, directory, small_table, small_table_sectors):
    """The table of links follows the content, and then the list of that table's sectors."""
    first = len(sectors.links)
    tables = list(range(first, first + first // 126 + 1))
    rest = [tables[n : n + 127] for n in range(_LISTED_IN_HEADER, len(tables), 127)]
    lists = [*range(tables[-1] + 1, tables[-1] + 1 + len(rest)), _END]
    links = sectors.links + [_TABLE_SECTOR] * len(tables) + [_LIST_SECTOR] * len(rest)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x8I",
        *(62, 3, 0xFFFE, 9, 6, len(tables), directory, 0, _LARGE_STREAM),
        *(small_table, small_table_sectors, lists[0], len(rest)),
    )
    parts = [(header + _numbers(tables[:_LISTED_IN_HEADER]))[:_SECTOR], sectors.content]
    parts.append(_numbers(links).ljust(len(tables) * _SECTOR, b"\xff"))
    for listed, following in zip(rest, lists[1:], strict=True):
        parts.append(_numbers(listed)[:-4] + struct.pack("<I", following))
    return b"".join(parts)


def with_endless_table(content):
    """The list of its table's sectors leads back to itself, and claims a million sectors."""
    last, count = len(content) // _SECTOR - 1, 10**6
    changed = bytearray(content + struct.pack("<508xI", last))
    struct.pack_into("<I", changed, 44, _LISTED_IN_HEADER + 127 * count)
    struct.pack_into("<II", changed, 68, last, count)
    return bytes(changed)


def msg(properties, encoding=None, attachments=()):
    """`properties` are texts, bytes and numbers by their ids, and `attachments` are names."""

    def streams(values):
        for key, value in values.items():
            if isinstance(value, bytes):
                yield f"__substg1.0_{key:04X}0102", value
            elif isinstance(value, str):
                kind = "001E" if encoding else "001F"
                yield f"__substg1.0_{key:04X}{kind}", f"{value}\0".encode(encoding or "utf-16-le")

    values = {0x0037: "Note 1", 0x0C1A: "Person 1", 0x0C1F: "p1@example.com"} | properties
    numbers = [struct.pack("<HHIQ", 3, k, 0, v) for k, v in values.items() if isinstance(v, int)]
    tree = {"__properties_version1.0": bytes(32) + b"".join(numbers), **dict(streams(values))}
    for number, name in enumerate(attachments):
        tree[f"__attach_version1.0_#{number:08X}"] = dict(streams({0x3707: name}))
    return compound_file(tree)


def stored_rtf(rtf):
    return struct.pack("<II4sI", len(rtf) + 12, len(rtf), b"MELA", 0) + rtf


def packed_rtf(size):
    """Of about `size` bytes, packed as tightly as can be, and claiming to be of one byte."""
    from compressed_rtf.crc32 import crc32

    # Each copy takes 17 bytes from a place just before the one that is being written.
    copies = [struct.pack(">H", (206 + 17 * n) % 4096 << 4 | 15) for n in range(size // 17)]
    packed = b"".join(b"\xff" + b"".join(copies[n : n + 8]) for n in range(0, len(copies), 8))
    return struct.pack("<II4sI", len(packed) + 12, 1, b"LZFu", crc32(packed)) + packed


def record(kind, content=b""):
    return struct.pack("<HH", kind, len(content)) + content


def text_cell(row, column, index):
    return record(0x00FD, struct.pack("<3HI", row, column, 0, index))


def xls(cells, strings=("text",), sheets=1):
    """`cells` is the records of a sheet, which each of the `sheets` shows (MS-XLS)."""
    shared = [bytearray(struct.pack("<II", len(strings), len(strings)))]
    for text in strings:
        if len(shared[-1]) + 4 > _RECORD_BYTES:
            shared.append(bytearray())
        shared[-1] += struct.pack("<HB", len(text), 0)
        left = text.encode("latin-1")
        while len(left) > (room := _RECORD_BYTES - len(shared[-1])):
            shared[-1] += left[:room]
            shared.append(bytearray(1))
            left = left[room:]
        shared[-1] += left
    table = b"".join(record(0x003C if n else 0x00FC, part) for n, part in enumerate(shared))
    book, sheet = (record(0x0809, struct.pack("<HH12x", 0x0600, kind)) for kind in (5, 16))
    end = record(0x000A)
    place = len(book + table + end) + 18 * sheets
    names = (record(0x0085, struct.pack("<I2xBx", place, 6) + b"%06d" % n) for n in range(sheets))
    return compound_file({"Workbook": b"".join((book, *names, table, end, sheet, cells, end))})
