"""Tell the encoding of a file, a page or a feed."""

import codecs

# On a line or two, several code pages fit about as well, and the commonest is the best bet.
_NEAR_TIE = 0.02
_COMMONEST = "cp1252"


def is_utf8(data: bytes) -> bool:
    """Whether this is UTF-8 but for stray bytes, one of which misleads every detector.

    chardet, cchardet, chardetng and charset-normalizer would then garble all the other letters.
    """
    if b"\0" in data[:4]:
        return False
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(data)
    if "\ufffd" not in text:
        return True
    stray = text.count("\ufffd") - data.count("\ufffd".encode())
    valid = len(text) - len(text.encode("ascii", "ignore")) - stray
    # A legacy encoding forms a valid sequence only by chance.
    return valid >= 2 * stray or (valid > 0 and stray <= 2)


def guess_encoding(data: bytes) -> tuple[str | None, float]:
    """The encoding of bytes that are not UTF-8, or None if they are binary, and a confidence."""
    import chardet  # loading it takes longer than a whole comparison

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
