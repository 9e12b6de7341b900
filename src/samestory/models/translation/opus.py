"""Which of Helsinki-NLP's Opus-MT models translates each language to English."""

OPUS_MT = "opus-mt"

_WITH_THEIR_OWN = (
    "af ar az bg bn ca cs cy da de eo es et eu fi fr ga gl ha hi ht hu hy id ig is it ja ka ko lg "
    "lv mg mk ml mr mt nl om pa pl ru rw sk sn sq st sv th ti tl tr uk ur vi xh yo zh"
)
_FAMILIES = {
    "bat": "lt",
    "cel": "br gd",
    "dra": "kn ta te",
    "grk": "el",
    "mkh": "km",
    "roa": "oc pt ro",
    "trk": "ba kk ky tk tt ug uz",
    "zh": "yue",
}
_SOURCES = {language: language for language in _WITH_THEIR_OWN.split()} | {
    language: family for family, languages in _FAMILIES.items() for language in languages.split()
}


def opus_model(language: str) -> str:
    """The language's own model, or else its family's, or else the one for many languages."""
    return f"Helsinki-NLP/opus-mt-{_SOURCES.get(language, 'mul')}-en"
