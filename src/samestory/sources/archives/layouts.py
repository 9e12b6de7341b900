"""The layouts of the archives' exports, in their English, German and French spellings."""

from dataclasses import replace

from samestory.sources.archives import headings
from samestory.sources.archives.splitter import Layout
from samestory.sources.tables.columns import plain_name


def _labels(**spellings: str) -> dict[str, str]:
    return {
        plain_name(label): column
        for column, labels in spellings.items()
        for label in labels.split(",")
    }


_NEXIS_LABELS = _labels(
    byline="Byline, Author, Autor, Auteur",
    section="Section, Rubrik, Rubrique",
    length="Length, Länge, Longueur",
    description="Highlight, Encart, Insert",
    dateline="Dateline, Origine-dépêche",
    lang="Language, Sprache, Langue",
    url="URL",
    load_date="Load-Date, Update, Ladedatum, Date-chargement, Date de chargement",
    publication_type="Publication-Type, Pub-Type, Publikationstyp, Type-publication,"
    "Type de publication",
    document_type="Document-Type, Dokument-Typ, Type-document",
    journal_code="Journal-Code, Zeitungs-Code, Code-revue",
    graphic="Graphic, Grafik, Graphik, Graphique",
    correction="Correction, Korrektur",
    correction_date="Correction-Date",
    notes="Notes",
    subject="Subject, Thema, Sujet",
    geographic="Geographic, Localisation-geo",
    company="Company, Unternehmen, Société",
    organization="Organization, Organisation",
    person="Person, Personne",
    industry="Industry, Branche, Secteur-activité",
    ticker="Ticker, Symbole-boursier",
    series="Series, Serie",
    distribution="Distribution",
)
_NEXIS_NUMBER = (
    r"(?:.{0,20} - )?\d+ (?:of|von|de|sur|van) \d+ (?:DOCUMENTS?|DOKUMENTEN?|DOCUMENTEN)"
    r"|Do[ck]ument \d+ (?:of|von|de|sur) \d+"
)
NEXIS = Layout(
    "Nexis",
    signs=(
        _NEXIS_NUMBER,
        "(?:LENGTH|LÄNGE|LONGUEUR|LOAD-DATE|UPDATE|DATE-CHARGEMENT|BYLINE|SECTION|RUBRI[KQ]U?E?"
        r"|LANGUAGE|SPRACHE|LANGUE) ?:.*|\d+ \w+ \d+ DO[CK]UMENT\w*",
    ),
    boundary=_NEXIS_NUMBER,
    article_lies="after",
    heading=headings.nexis,
    label=r"([A-ZÄÖÜÉÈÊ][A-ZÄÖÜÉÈÊ-]{2,24}) ?:",
    labels=_NEXIS_LABELS | _labels(title="Headline, Überschrift, Titre", text="Body"),
    joiner=" ",
)

_NEXIS_UNI_END = "End of Document|Ende des Dokuments|Dokumentende|Fin d[ue] document"
NEXIS_UNI = Layout(
    "Nexis Uni",
    signs=(
        f"{_NEXIS_UNI_END}|Job Number:.*",
        f"{headings.NEXIS_UNI_BODY}|(?:Length|Länge|Longueur|Client/Matter) ?:.*",
    ),
    boundary=_NEXIS_UNI_END,
    article_lies="before",
    heading=headings.nexis_uni,
    label=rf"({headings.NEXIS_UNI_BODY}|Classification|Klassifizierung|Graphic|Grafik|Graphique"
    r"|Notes|Correction)$|([^\W\d][\w -]{2,24}?) ?:(?= |$)",
    labels=_NEXIS_LABELS
    | _labels(
        text="Body, Textkörper, Text, Corps, Corps du texte, Texte",
        classification="Classification, Klassifizierung",
    ),
    noise=r"(?:Page|Seite) \d+ (?:of|von|de|sur) \d+|Link to (?:PDF file|Image)"
    "|Original Gesamtseiten-PDF",
)

_FACTIVA_END = r"(?:AN )?Do[ck]umento? ([A-Za-z0-9]{0,12}\d{8}[A-Za-z0-9]{4,12})"
FACTIVA = Layout(
    "Factiva",
    signs=(_FACTIVA_END,),
    boundary=_FACTIVA_END,
    article_lies="before",
    heading=headings.factiva,
    label=r"(Released): (?=\d{4}-)",
    labels=_labels(released="Released"),
    noise=r"(?:Page|Seite) \d+ (?:of|von|de|sur) \d+\b.{0,80}",
)
_FACTIVA_HEADER = _labels(
    title="HD",
    published="PD",
    time="ET",
    source="SN",
    lang="LA",
    byline="BY",
    section="SE",
    column="CLM",
    credit="CR",
    length="WC",
    source_code="SC",
    source_group="NGC",
    source_group_code="GC",
    edition="ED",
    page="PG",
    volume="VOL",
    copyright="CY",
)
_FACTIVA_TAGS = _FACTIVA_HEADER | _labels(
    text="LP, TD",
    correction="CX",
    contact="CT",
    notes="RF",
    graphic="ART",
    company="CO",
    industry="IN",
    subject="NS",
    region="RE",
    codes="IPC",
    descriptors="IPD",
    publisher="PUB",
    id="AN",
)
# A paragraph may begin "IN THE"; the values of these tags are codes, as in "gcat : News".
_CODED = "CO|IN|NS|RE|AN"
FACTIVA_TAGGED = replace(
    FACTIVA,
    signs=(_FACTIVA_END, r"HD(?: .*)?", r"PD(?: .*)?"),
    heading=headings.factiva_tagged,
    label=rf"(?!(?:{_CODED}) (?!\S+ ?: ))({'|'.join(_FACTIVA_TAGS).upper()})(?: |$)",
    labels=_FACTIVA_TAGS,
    header_columns=frozenset(_FACTIVA_HEADER.values()),
    labels_body=True,
)

PROQUEST = Layout(
    "ProQuest",
    signs=(r"(?:ProQuest.{0,12}ID|ID.{0,15}ProQuest) ?: ?\d.*",),
    boundary=r"_{20,}|Do[ck]ument \d+ (?:of|von|de|sur) \d+",
    unfinished=headings.proquest_unfinished,
    heading=headings.proquest,
    label=r"(?!https?:)([^\W\d][^:\n.,]{1,45}?) ?:(?=\s|$)",
    labels=_labels(
        id="ProQuest document ID, ProQuest-Dokument-ID, ID de document ProQuest",
        title="Title, Titel, Titre",
        text="Full text, Volltext, Texte intégral",
        description="Abstract, Kurzfassung, Zusammenfassung, Résumé",
        published="Publication date, Publikationsdatum, Veröffentlichungsdatum, Erscheinungsdatum,"
        "Date de publication",
        source="Publication title, Titel der Publikation, Publikationstitel, Publication,"
        "Titre de la publication, Titre de publication",
        lang="Language of publication, Publikationssprache, Sprache der Publikation,"
        "Langue de publication",
        url="Document URL, Dokument-URL, URL du document",
        byline="Author, Autor, Auteur",
        publication_info="Publication info, Informationen zur Publikation, Publikationsinfo,"
        "Informations de publication, Infos sur la publication",
        section="Section, Abschnitt, Bereich, Rubrique",
        publisher="Publisher, Herausgeber, Verlag, Éditeur",
        subject="Subject, Thema, Sujet",
        business_terms="Business indexing term, Terme d'indexation pour les affaires",
        location="Location, Ort, Lieu",
        people="People, Personen, Personnes",
        company="Company / organization, Unternehmen/Organisation, Société / organisation",
        keywords="Identifier / keyword, Identifikator/Schlüsselwort, Identificateur / mot-clé",
        classification="Classification, Klassifizierung",
        credit="Credit",
        copyright="Copyright",
    ),
    noise=r"https?://\S*proquest\S*/docview/\S+",
    labels_body=True,
    joiner="\n",
)

_EUROPRESSE_NUMBER = r"(?:Numéro de document|Document number|Dokumentnummer) ?: ?"
_EUROPRESSE_END = rf"(?:{_EUROPRESSE_NUMBER})?([a-z]+·\d{{8}}·\S+)"
EUROPRESSE = Layout(
    "Europresse",
    signs=(),
    boundary="(?!)",
    opening_mark="docpublicationname",
    heading=headings.europresse,
    # The id often stands alone, and its first word serves as the label.
    label=rf"(?:{_EUROPRESSE_NUMBER})?(?=(news|web|report)·\d{{8}}·\S+$)",
    labels=_labels(id="news, web, report"),
    marks={"aside": "notes", "footer": "notes"},
    noise=r"(?:Ce certificat est émis|Certificat émis|Date d'émission|Le présent document est "
    r"protégé|This certificate is issued|Certificate issued|Date of issue|This material is "
    r"protected|Note\(s\) ?:$|Illustration\(s\) ?:$).*",
)
EUROPRESSE_TEXT = replace(
    EUROPRESSE,
    signs=(_EUROPRESSE_END,),
    boundary=_EUROPRESSE_END,
    article_lies="before",
    opening_mark="",
)

LAYOUTS = (EUROPRESSE, FACTIVA_TAGGED, FACTIVA, PROQUEST, NEXIS, NEXIS_UNI, EUROPRESSE_TEXT)
