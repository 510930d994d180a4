"""The columns that survey tools add to the answers."""

import re
from collections import Counter

from wekalr.io import headers
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.words import words_of


def squeezed(text: str) -> str:
    return re.sub("[^a-z0-9#]", "", text.lower())


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


QUALTRICS = _names(
    "startdate enddate status ipaddress progress durationinseconds finished recordeddate "
    "responseid recipientlastname recipientfirstname recipientemail externalreference "
    "externaldatareference locationlatitude locationlongitude locationaccuracy "
    "distributionchannel userlanguage responseset emailaddress"
)
SURVEYMONKEY = _names(
    "respondentid collectorid startdate enddate ipaddress emailaddress firstname lastname "
    "customdata customdata1 custom1"
)
_GOOGLE_FORMS = _names("timestamp emailaddress username")
# A tool is known by two of the first names. The second are its own only then.
_TOOLS = [
    (_names("startdate responseid recordeddate durationinseconds distributionchannel"), QUALTRICS),
    (_names("collectorid respondentid"), SURVEYMONKEY),
    (_names("starttime completiontime"), _names("id email name lastmodifiedtime")),  # Microsoft's
    (  # LimeSurvey
        _names("submitdate datesubmitted lastpage startlanguage datestamp datelastaction"),
        _names("id responseid seed token startdate datestarted ipaddr ipaddress refurl"),
    ),
    (  # Typeform
        _names("networkid startdateutc submitdateutc stagedateutc"),
        _names("# responsetype tags ending"),
    ),
    (  # KoboToolbox and ODK
        _names("uuid submissiontime validationstatus submittedby submissiondate metainstanceid"),
        _names("start end today deviceid id notes status version tags index key instanceid"),
    ),
]
_GRID_HEADER = re.compile(r"(.*?)\s*\[(.+)\]", re.DOTALL)
# LimeSurvey can put each column's code before its question, like "trees[1]. Rank them [Rank 1]".
_LIMESURVEY_CODE = re.compile(r"\A\w+\[\w+\](\. |-+)")
_DISPLAY_ORDER = re.compile(
    r"\b(display(ed)?|presentation|presented|shown|viewing|random\w*) (order|position)\b"
    r"|\b(order|position) (of |in which \w+ \w+ )?(display|presentation|presented|shown)"
)


def mark_columns(table: RawTable) -> None:
    """Say which columns are a tool's own, and which are a grid, headed like "Question [item]"."""
    columns = [column for column in table.columns if not headers.is_reserved(column.header)]
    grids = {}
    for column in columns:
        match = _GRID_HEADER.fullmatch(_LIMESURVEY_CODE.sub("", column.header))
        if match and not column.item:
            grids[column] = match
    sizes = Counter(match[1] for match in grids.values())
    for column, match in grids.items():
        if sizes[match[1]] > 1:
            column.question = match[1] or "[]"
            column.item = match[2]
    names = {squeezed(column.header) for column in columns if not table.is_export}
    of_tools = {name for signs, more in _TOOLS if len(signs & names) > 1 for name in signs | more}
    is_form = "timestamp" in names and max(sizes.values(), default=0) > 1
    if is_form or (columns == table.columns and columns and columns[0].header == "Timestamp"):
        of_tools |= _GOOGLE_FORMS
    table.is_export |= is_form
    for column in columns:
        column.is_metadata |= squeezed(column.header) in of_tools or _is_display_order(column)


def _is_display_order(column: Column) -> bool:
    text = " ".join(words_of(f"{column.header} {column.question} {column.item}"))
    return bool(_DISPLAY_ORDER.search(text) or re.search(r"\w_DO(_|$)", column.header))


def belongs_to(column: Column, answer: Column) -> bool:
    """Return whether it is one of the further columns that Qualtrics gives a ranking question."""
    match = re.fullmatch(r"(.+?_)(.+_)?(GROUP|RANK|TEXT)", column.header)
    return bool(match and answer.item and answer.header.startswith(match[1]))
