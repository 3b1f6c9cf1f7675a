"""Python's regular expressions as JavaScript literals, from which the search makes text that matches."""

try:
    from re import _parser as parser
except ImportError:
    import sre_parse as parser

CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w", "NOT_DIGIT": r"\D", "NOT_SPACE": r"\S", "NOT_WORD": r"\W"}
MAX_LITERAL = 20_000


def _char(code):
    return chr(code) if code < 128 and chr(code).isalnum() else f"\\u{{{code:x}}}"


def _sequence(nodes):
    return "".join(_node(str(kind), content) for kind, content in nodes)


def _node(kind, content):
    if kind == "LITERAL":
        return _char(content)
    if kind == "NOT_LITERAL":
        return f"[^{_char(content)}]"
    if kind == "RANGE":
        return "-".join(map(_char, content))
    if kind == "CATEGORY":
        return CATEGORIES.get(str(content)[len("CATEGORY_") :], "")
    if kind == "IN":
        return f"[{_sequence(content)}]"
    if kind == "BRANCH":
        return f"(?:{'|'.join(map(_sequence, content[1]))})"
    if kind == "SUBPATTERN":
        return f"({'' if content[0] else '?:'}{_sequence(content[-1])})"
    if kind == "ATOMIC_GROUP":
        return f"(?:{_sequence(content)})"
    if kind.endswith("_REPEAT"):
        least, most, repeated = content
        return f"(?:{_sequence(repeated)}){{{least},{'' if most == parser.MAXREPEAT else most}}}"
    if kind == "GROUPREF":
        return f"(?:\\{content})"
    if kind == "GROUPREF_EXISTS":
        return f"(?:{_sequence(content[1])}|{_sequence(content[2] or [])})"
    if kind in ("ASSERT", "ASSERT_NOT"):
        return f"(?={_sequence(content[1])})"
    # Anchors add no text.
    return {"ANY": ".", "NEGATE": "^"}.get(kind, "")


def to_literal(pattern, flags=0):
    """None for a pattern that does not parse."""
    try:
        body = _sequence(parser.parse(pattern, flags))
    except Exception:
        return None
    return f"/{body}/u" if 0 < len(body) <= MAX_LITERAL else None
