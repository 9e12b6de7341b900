"""Peel notices, plugs, bylines and datelines off the two ends of a body."""

from samestory.cleaning.datelines import split_dateline


def trim_body(text: str, title: str) -> str:
    import re

    text = re.sub(r" ?\[\+\d+ chars\]$", "", text) if text.endswith("]") else text
    line, newline, rest = text.partition("\n")
    if title and line == title and rest:
        line, newline, rest = rest.lstrip().partition("\n")
    if dateline := split_dateline(line):
        place, line = dateline
        if place and place not in line and place not in rest and place not in title:
            line = f"{line} ({place})"
    return line + newline + rest
