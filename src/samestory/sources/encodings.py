"""Tell the encoding of a file, a page or a feed."""

import codecs

# On a line or two, several code pages fit about as well, and the commonest is the best bet.
_NEAR_TIE = 0.02
_COMMONEST = "cp1252"


def detect_encoding(data: bytes) -> tuple[str | None, float]:
    """The encoding, or None if the bytes are binary, and a confidence."""
    if _is_utf8(data):
        return "utf-8-sig", 1.0
    import chardet

    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
    )
    near = [g for g in guesses if g["confidence"] >= guesses[0]["confidence"] - _NEAR_TIE]
    best = next((guess for guess in near if guess["encoding"] == _COMMONEST), guesses[0])
    return best["encoding"], best["confidence"]


def _is_utf8(data: bytes) -> bool:
    """Whether this is UTF-8 but for stray bytes, one of which misleads every detector.

    chardet, cchardet, chardetng and charset-normalizer would then garble all the other letters.
    """
    # UTF-16 and ISO-2022 can be valid UTF-8 too, with their NULs and escapes.
    if b"\0" in data[:4] or data.count(b"\0", 0, 4096) > 8 or (data.isascii() and b"\x1b$" in data):
        return False
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(data)
    if "\ufffd" not in text:
        return True
    stray = text.count("\ufffd") - data.count("\ufffd".encode())
    valid = len(text) - len(text.encode("ascii", "ignore")) - stray
    # A legacy encoding forms a valid sequence only by chance.
    return valid >= 2 * stray or (valid > 0 and stray <= 2)
