"""Open zip files, which workbooks and Word documents are too, within the limits."""

import io
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from samestory.errors import InputError
from samestory.sources import limits
from samestory.sources.files import GZIP_MAGIC, InputFile


@contextmanager
def open_zip(file: InputFile) -> Iterator[zipfile.ZipFile]:
    with file.path.open("rb") as stream:
        content = io.BytesIO(file.read_bytes()) if stream.peek(2)[:2] == GZIP_MAGIC else stream
        try:
            with zipfile.ZipFile(content) as archive:
                _check_size(archive, file)
                yield archive
        except (zipfile.BadZipFile, zlib.error, EOFError, UnicodeError) as error:
            raise InputError(f"{file.name} is damaged or incomplete: {error}.") from error
        except RuntimeError as error:
            raise InputError(
                f"{file.name} has a password, or is packed in an unusual way. Unpack it first."
            ) from error


def _check_size(archive: zipfile.ZipFile, file: InputFile) -> None:
    # zipfile never unpacks more than the size that a member declares.
    size = sum(member.file_size for member in archive.infolist())
    by_ratio = limits.MAX_GZIP_RATIO * file.path.stat().st_size
    allowed = min(limits.MAX_ZIP_BYTES, max(limits.GZIP_RATIO_GRACE_BYTES, by_ratio))
    if size > allowed:
        raise InputError(f"{file.name} unpacks to over {allowed / 1e6:,.0f} MB, its limit.")
    if len(archive.infolist()) > limits.MAX_ZIP_MEMBERS:
        raise InputError(f"{file.name} holds over {limits.MAX_ZIP_MEMBERS:,} files, the limit.")


@contextmanager
def unpacked(file: InputFile) -> Iterator[Path]:
    """A temporary folder with the zip's files."""
    with tempfile.TemporaryDirectory(prefix="samestory-") as folder:
        with open_zip(file) as archive:
            seen: Counter[str] = Counter()
            for member in archive.infolist():
                seen[name := member.filename.casefold()] += 1
                # A zip may hold one name twice. `extract` keeps each path within its folder.
                place = Path(folder, f"copy {seen[name]}" if seen[name] > 1 else "")
                try:
                    archive.extract(member, place)
                except (OSError, ValueError) as error:
                    cause = getattr(error, "strerror", None) or error
                    raise InputError(
                        f"{file.name}: {member.filename[:80]!r} cannot be unpacked: {cause}."
                    ) from error
        yield Path(folder)
