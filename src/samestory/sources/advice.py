"""What to do about an input, in the terms of whoever asked for it to be read."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Advice:
    """Parts of messages. `body` has a place for a column's name."""

    columns: str
    body: str
    date_order: str
    encoding: str
    fetch: str
    offline: str


FOR_COMMANDS = Advice(
    columns="Name them with --column, as in --column title=NAME --column text=NAME, "
    "or rename them to `title` and `text`.",
    body="pass --column text={!r}",
    date_order="Pass --date-order dmy or --date-order mdy, or write dates as 2024-12-31.",
    encoding="name its encoding, as in --encoding cp1252",
    fetch="--fetch",
    offline="--offline",
)
FOR_READ = Advice(
    columns="Name them by passing columns={'title': NAME, 'text': NAME} to samestory.read.",
    body="pass columns={{'text': {!r}}} to samestory.read",
    date_order="Pass date_order='dmy' or date_order='mdy' to samestory.read.",
    encoding="name its encoding, as in encoding='cp1252'",
    fetch="fetch=True",
    offline="offline=True",
)
# What takes frames and dicts has no options for reading, so the data has to change.
FOR_OBJECTS = replace(
    FOR_READ,
    columns="Rename the headline's to `title` and the body's to `text`.",
    body="rename it to `text`",
    date_order="Convert the dates to datetimes first, or write them as 2024-12-31.",
)
FOR_WEB = Advice(
    columns="Choose the columns that hold the headline and the text.",
    body="choose {!r} as the text",
    date_order="Choose whether the day or the month comes first, or write dates as 2024-12-31.",
    encoding="save it again as UTF-8",
    fetch="the choice to fetch full texts",
    offline="this server's offline setting",
)
