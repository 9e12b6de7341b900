"""Invented affairs, each told in several stories, among news that only looks like them."""

AFFAIRS = {
    "recall": """
        01-06 en Veltrano Motors recalls 800,000 cars over faulty brake pumps
        01-06 en Veltrano Motors to recall 800,000 cars with faulty brake pumps
        01-06 de Veltrano Motors ruft 800.000 Autos wegen defekter Bremspumpen zurück
        01-20 en Prosecutors open criminal inquiry into Veltrano brake recall
        02-11 en Veltrano chief apologises to Congress for delay in brake recall
        02-11 en Veltrano chief apologises to Congress over brake recall delay
        03-09 es Las familias de las víctimas demandan a Veltrano por los frenos defectuosos
        04-15 en Veltrano fires 15 engineers after report on brake recall
        06-02 en Veltrano fined $900 million for hiding brake defect
    """,
    "ferry": """
        02-01 en Ferry Skarvoy sinks off Norway with 120 aboard
        02-01 en Ferry Skarvoy with 120 aboard sinks off Norway
        02-09 en Divers recover the black box of the sunken ferry Skarvoy
        03-03 en Captain of the Skarvoy ferry charged with manslaughter
        05-20 en Inquiry blames open bow door for Skarvoy ferry disaster
    """,
    "school": "02-03 en School in Norway bans mobile phones in the classroom",
    "lettuce": "02-14 en Supermarket recalls lettuce over listeria",
    "tennis": "03-01 en Teenager wins her first tennis title in Lisbon",
    "honey": "03-20 en Rooftop beehives in Athens yield their first honey",
    "rates": "04-02 en Central bank of Chile holds interest rates",
    "comet": "04-11 en Astronomers photograph a green comet",
}


def articles():
    """In order of time, each with its `affair`."""
    rows = [
        {
            "id": f"{name}{n}",
            "published": f"2025-{day}",
            "lang": lang,
            "title": title,
            "affair": name,
        }
        for name, lines in AFFAIRS.items()
        for n, line in enumerate(lines.strip().splitlines())
        for day, lang, title in [line.split(maxsplit=2)]
    ]
    return sorted(rows, key=lambda row: row["published"])


def fragmented():
    """With a second report of one event, in words that a strict grouping keeps apart."""
    title = "Skarvoy captain faces manslaughter trial, say ferry prosecutors"
    return [*articles(), {"id": "fragment", "published": "2025-03-04", "title": title}]


def groups(rows, by):
    found = {}
    for row in rows:
        found.setdefault(row[by], set()).add(row["id"])
    return sorted(map(sorted, found.values()))
