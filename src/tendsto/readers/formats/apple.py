"""Apple Health: one XML file with the records of all of a person's devices and apps."""

import re
from dataclasses import replace

from tendsto.readers.days.clock import clock_of
from tendsto.readers.days.parts import Part
from tendsto.readers.files.download import File
from tendsto.readers.formats.sampled import part_of_samples
from tendsto.readers.tables.reader import TableReader


def claims(file: File) -> bool:
    if not file.head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return False
    return bool(re.search(rb"<(!DOCTYPE\s+)?HealthData\b", file.head))


def read(files: list[File], reader: TableReader) -> list[Part]:
    return [_read(file, reader) for file in files]


def _read(file: File, reader: TableReader) -> Part:
    from tendsto.readers.formats.apple_xml import ZONE, parse

    export = parse(file)
    clock = clock_of(reader.options.time_zone, export.samples.pop(ZONE, None))
    part = part_of_samples(file, "Apple Health", export.samples, reader, clock=clock)
    unused = sorted(re.sub(r"^HK\w+?Type(Identifier)?", "", it) for it in export.unread if it)
    return replace(part, unused=unused, owner=export.birthday)
