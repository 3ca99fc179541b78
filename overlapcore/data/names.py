"""What a column's name says about it, where measuring cannot tell."""

import re

ENTITY = re.compile(
    r"patient|subj(?:ect)?|participant|person|individual|respondent|cust(?:omer)?|client|user"
    r"|member|student|pupil|employee|household|account|donor|speaker|player|animal"
    r"|患者|病人|客户|用户",
    re.IGNORECASE,
)
_ENTITY_NAME = re.compile(
    rf"(?:{ENTITY.pattern})(?:[\W_]?name)?|id|id[\W_]?(?:{ENTITY.pattern})|usubjid"
    rf"|(?:.*[\W_])?(?:{ENTITY.pattern})[\W_]?(?:u?u?id|no\.?|nb?r|num(?:ber)?|key|#|编号)",
    re.IGNORECASE,
)
# With a unit, ID is an inner diameter.
_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid)$|^id[\W_](?![\W_]*(?:[cmuµ]?m|in|inch(?:es)?)\W*$))"
    r"|[a-z](?:ID|Id)$|编号$|序号$|学号$"
)
INDEX_NAME = re.compile(r"Unnamed: \d+(?:\.\d+)?|__index_level_\d+__")
_BIRTH_NAME = re.compile(r"birth|(?:^|[\W_])(?:dob|born)(?:$|[\W_])|出生", re.IGNORECASE)


def named_like_id(name: str) -> bool:
    return bool(_ID_NAME.search(name) or INDEX_NAME.fullmatch(name))


def named_like_entity(name: str) -> bool:
    """Whether a name is like `patient`, `customer_no` or `id`."""
    return bool(_ENTITY_NAME.fullmatch(name))


def named_like_identifier(name: str) -> bool:
    return named_like_id(name) or named_like_entity(name)


def named_like_birth_date(name: str) -> bool:
    return bool(_BIRTH_NAME.search(name))
