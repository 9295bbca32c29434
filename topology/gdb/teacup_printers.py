"""Shows teacup::Value, Values and Tuple in gdb: `source teacup_printers.py`.

It reads their bytes, since clang describes a class's members only where it compiles one of its constructors.
"""

import json
import struct
from collections.abc import Iterator
from itertools import islice

import gdb
import gdb.printing

NULL, BOOL, LONG, DOUBLE, STRING, BINARY, LIST, MAP = range(8)
VALUE_BYTES = 24
# A shared value's content follows its count of references.
NODE_HEADER = 8
# In a TupleData.
SOURCE_TASK_OFFSET, ORIGIN_OFFSET, VALUES_OFFSET = 4, 8, 56
STRING_BYTES = 32
MOST_ITEMS, MOST_BYTES = 200, 1000


def read(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size)) if size else b""


def words(address: int, count: int) -> tuple[int, ...]:
    return struct.unpack(f"{count}Q", read(address, 8 * count))


def quoted(text: bytes, size: int) -> str:
    return json.dumps(text.decode(errors="replace"), ensure_ascii=False) + ("..." if size > len(text) else "")


def string_at(address: int) -> str:
    """A std::string of libstdc++ begins with its pointer and its length."""
    data, size = words(address, 2)
    return quoted(read(data, min(size, MOST_BYTES)), size)


def joined(items: Iterator[str]) -> str:
    shown = list(islice(items, MOST_ITEMS + 1))
    return ", ".join(shown[:MOST_ITEMS] + ["..."] * (len(shown) > MOST_ITEMS))


def values_at(first: int, end: int) -> Iterator[str]:
    return (value_from(read(address, VALUE_BYTES)) for address in range(first, end, VALUE_BYTES))


def entries_below(node: int) -> Iterator[str]:
    """A node of libstdc++'s std::map has its colour, its parent, its two children, and then its entry."""
    if node:
        left, right = words(node + 16, 2)
        yield from entries_below(left)
        yield f"{string_at(node + 32)}: {value_from(read(node + 64, VALUE_BYTES))}"
        yield from entries_below(right)


def value_from(raw: bytes) -> str:
    first, size, last = struct.unpack("3Q", raw)
    kind, shared, content = last >> 56 & 0x7F, last >> 63, first + NODE_HEADER
    if kind == NULL:
        return "null"
    if kind == BOOL:
        return "true" if first else "false"
    if kind in (LONG, DOUBLE):
        return repr(struct.unpack_from("q" if kind == LONG else "d", raw)[0])
    if kind == STRING:
        return quoted(read(content, min(size, MOST_BYTES)), size) if shared else quoted(raw[: raw[22]], 0)
    if kind == BINARY:
        return f"<{size} bytes: {read(content, min(size, 32)).hex()}{'...' * (size > 32)}>"
    if kind == LIST:
        return f"[{joined(values_at(*words(content, 2)))}]"
    if kind == MAP:
        return f"{{{joined(entries_below(words(content, 3)[2]))}}}"
    return "<opaque>"


def values_from(raw: bytes) -> str:
    """A Values begins with its pointer and its size."""
    first, size = struct.unpack_from("QI", raw)
    return f"[{joined(values_at(first, first + VALUE_BYTES * size))}]"


class Printer:
    def __init__(self, value: gdb.Value) -> None:
        self._value = value

    def first_bytes(self, count: int) -> bytes:
        value = self._value
        if value.type.code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
            value = value.referenced_value()
        if value.address is not None:
            return read(int(value.address), count)
        in_registers = value.cast(gdb.lookup_type("unsigned char").array(value.type.sizeof - 1))
        return bytes(int(in_registers[i]) for i in range(count))


class ValuePrinter(Printer):
    def to_string(self) -> str:
        return value_from(self.first_bytes(VALUE_BYTES))


class ValuesPrinter(Printer):
    def to_string(self) -> str:
        return values_from(self.first_bytes(12))


class TuplePrinter(Printer):
    def to_string(self) -> str:
        (data,) = struct.unpack("Q", self.first_bytes(8))
        if not data:
            return "a tuple that has been moved from"
        (task,) = struct.unpack("i", read(data + SOURCE_TASK_OFFSET, 4))
        (origin,) = words(data + ORIGIN_OFFSET, 1)
        component, stream = string_at(origin), string_at(origin + STRING_BYTES)
        return f"{values_from(read(data + VALUES_OFFSET, 12))} from {component} (task {task}) on stream {stream}"


printers = gdb.printing.RegexpCollectionPrettyPrinter("teacup")
printers.add_printer("Value", "^teacup::Value$", ValuePrinter)
printers.add_printer("Values", "^teacup::Values$", ValuesPrinter)
printers.add_printer("Tuple", "^teacup::Tuple$", TuplePrinter)
gdb.printing.register_pretty_printer(None, printers, replace=True)
