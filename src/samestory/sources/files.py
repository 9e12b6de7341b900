"""A user's file as bytes or text: unpacked, decoded and held to the limits."""

import codecs
import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from samestory.errors import InputError
from samestory.sources import limits
from samestory.sources.advice import FOR_COMMANDS, Advice
from samestory.sources.encodings import detect_encoding
from samestory.sources.options import ReadCounts

BLOCK = 1 << 18
HEAD_CHARACTERS = 1 << 16
GZIP_MAGIC = b"\x1f\x8b"
_SURE_ENCODING = 0.2
_TELLING_BYTES = 100
_ASCII = bytes(range(128))


def suffix_of(name: str) -> str:
    """The extension, in lower case and without `.gz`."""
    return Path(name.lower().removesuffix(".gz")).suffix


@dataclass
class InputFile:
    """A file that can be opened any number of times. `name` is for messages."""

    path: Path
    name: str
    encoding: str | None = None
    advice: Advice = FOR_COMMANDS
    is_unpacked: bool = False
    """Whether it came out of a zip."""
    counts: ReadCounts | None = None
    """Where these are lenient, a stray byte is marked in the text and noted, not refused."""
    doubtful_encoding: str | None = field(default=None, init=False)
    """The encoding, once it has had to be guessed from too little."""

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        try:
            with self.path.open("rb") as stream:
                if stream.peek(2).startswith(GZIP_MAGIC):
                    yield io.BufferedReader(_Unpacked(stream, self.name), BLOCK)
                else:
                    yield stream
        except OSError as error:
            raise InputError(f"{self.name} cannot be read: {error.strerror or error}.") from error

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        encoding = self._text_encoding
        try:
            with self.open_bytes() as stream:
                yield io.TextIOWrapper(stream, encoding, self._errors, newline="")
        except UnicodeError as error:
            raise InputError(
                f"{self._undecodable or self.name} is not valid {encoding.removesuffix('-sig')} "
                f"text. Repair the file, or {self.advice.encoding}."
            ) from error

    @cached_property
    def _errors(self) -> str:
        if not (self.counts and self.counts.lenient and self._undecodable):
            return "strict"
        self.counts.note(
            "stray", f"{self._undecodable} has a byte that is no letter, shown as \ufffd."
        )
        return "replace"

    @cached_property
    def _undecodable(self) -> str | None:
        """The first place that is not valid in the file's encoding."""
        decode = codecs.getincrementaldecoder(self._text_encoding)().decode
        with self.open_bytes() as stream:
            number = 1
            try:
                for piece in iter(partial(stream.readline, BLOCK), b""):
                    number += decode(piece).count("\n")
                decode(b"", final=True)
            except UnicodeError:
                return f"{self.name}, line {number}"
        return None

    def lines(self) -> Iterator[str]:
        """Each line with its line end."""
        limit = limits.MAX_RECORD_CHARACTERS
        with self.open_text() as stream:
            for line in iter(partial(stream.readline, limit), ""):
                if len(line) == limit:
                    raise self.too_large("a line")
                yield line

    def read_bytes(self) -> bytes:
        content = io.BytesIO()
        with self.open_bytes() as stream:
            while content.write(stream.read(BLOCK)):
                if content.tell() > limits.MAX_RECORD_CHARACTERS:
                    raise self.too_large("a document")
        return content.getvalue()

    def read_text(self) -> str:
        content = io.StringIO(newline="")
        with self.open_text() as stream:
            while content.write(stream.read(BLOCK)):
                if content.tell() > limits.MAX_RECORD_CHARACTERS:
                    raise self.too_large("a document")
        return content.getvalue()

    def too_large(self, what: str) -> InputError:
        megabytes = limits.MAX_RECORD_CHARACTERS / 1e6
        return InputError(f"{self.name} holds {what} over the limit of {megabytes:g} MB.")

    @cached_property
    def head(self) -> str:
        """The start of the text, from which its layout is recognised."""
        with self.open_text() as stream:
            return stream.read(HEAD_CHARACTERS) + stream.readline(limits.MAX_HEADER_CHARACTERS)

    @cached_property
    def _text_encoding(self) -> str:
        encoding = self.encoding or self._detect_encoding()
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except LookupError:
            raise InputError(f"{encoding!r} is not a known text encoding.") from None
        return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding

    def _detect_encoding(self) -> str:
        encoding, confidence = detect_encoding(self._telling_bytes())
        self.doubtful_encoding = encoding if confidence < _SURE_ENCODING else None
        if encoding is None:
            raise InputError(f"{self.name} is neither text nor a format that samestory reads.")
        return encoding

    def _telling_bytes(self) -> bytes:
        """The start, and as many lines that are not ASCII as it takes to judge by."""
        with self.open_bytes() as stream:
            start = stream.read(BLOCK) + stream.readline(BLOCK)
            if b"\0" in start[:4]:
                return start
            sample = b"" if start.isascii() else start
            telling = len(sample.translate(None, _ASCII))
            while telling < _TELLING_BYTES and (block := stream.read(BLOCK)):
                if not (block := block + stream.readline(BLOCK)).isascii():
                    lines = block.splitlines(keepends=True)
                    sample += b"".join(line for line in lines if not line.isascii())
                    telling += len(block.translate(None, _ASCII))
            return sample


class _Unpacked(io.RawIOBase):
    """A gzip file's content, refused once it outgrows any real text."""

    def __init__(self, packed: IO[bytes], name: str) -> None:
        from isal import igzip, isal_zlib

        self._packed, self._name, self._size = packed, name, 0
        self._content = igzip.open(packed)  # type: ignore[no-untyped-call]
        self._errors: tuple[Any, ...] = (EOFError, OSError, zlib.error, isal_zlib.error)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count: int = self._content.readinto(memoryview(buffer)[:BLOCK])
        except self._errors as error:
            raise InputError(f"{self._name} is a damaged or incomplete gzip file.") from error
        self._size += count
        allowed = max(limits.GZIP_RATIO_GRACE_BYTES, limits.MAX_GZIP_RATIO * self._packed.tell())
        if self._size > allowed:
            raise InputError(
                f"{self._name} unpacks to over {limits.MAX_GZIP_RATIO} times its size, "
                "which is the limit. If it is sound, unpack it first."
            )
        return count


@contextmanager
def input_file(
    path: str | Path, encoding: str | None = None, advice: Advice = FOR_COMMANDS
) -> Iterator[InputFile]:
    """Open a path, or `-` for standard input. A pipe is copied to disk so it can be reread."""
    name, path = str(path), Path(path)
    if name == "-" and sys.stdin is None:
        raise InputError("Standard input is closed, so - cannot be read.")
    if name != "-" and not path.is_fifo() and not path.is_char_device():
        if path.is_dir():
            raise InputError(f"{name} is a folder, but a file is needed here.")
        yield InputFile(path, name, encoding, advice)
        return
    with tempfile.TemporaryDirectory(prefix="samestory-") as folder:
        copy = Path(folder, "input")
        with copy.open("wb") as target:
            if name == "-":
                shutil.copyfileobj(sys.stdin.buffer, target)
            else:
                with path.open("rb") as pipe:
                    shutil.copyfileobj(pipe, target)
        yield InputFile(copy, "standard input" if name == "-" else name, encoding, advice)
