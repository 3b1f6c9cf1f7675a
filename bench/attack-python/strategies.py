"""For each case: the arguments that show its bug, and a strategy for each argument of its law.

A model that knew the bugs wrote these. Each covers the law's domain as a user's would.
"""

from hypothesis import strategies as st

integers = st.integers(1 - 2**63, 2**63 - 1)
floats = st.floats(allow_nan=False, allow_infinity=False)
scalars = st.text() | integers | floats
# Two documents must share some keys for a patch to compare their values.
keys = st.sampled_from(["a", "b", "c"]) | st.text()


def records(leaves):
    """Small, since Hypothesis makes only a few large ones in a second."""
    values = st.recursive(
        leaves, lambda item: st.lists(item, max_size=3) | st.dictionaries(keys, item, max_size=3), max_leaves=4
    )
    return st.dictionaries(keys, values, max_size=3)


documents = records(scalars | st.booleans() | st.none())
toml_values = st.one_of(
    st.from_regex(r"[+-]?[0-9_]+(\.[0-9]+)?|0x[0-9a-f]+|true|false|\"[^\"]*\"|\[[0-9, ]*\]", fullmatch=True),
    st.from_regex(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:[0-9]{2}Z?)?", fullmatch=True),
    st.text(),
)
toml_lines = st.lists(st.builds("{} = {}".format, st.from_regex(r"[a-z]+", fullmatch=True), toml_values), max_size=3)
rectangles = st.integers(1, 4).flatmap(
    lambda width: st.lists(st.lists(scalars, min_size=width, max_size=width), min_size=1, max_size=4)
)
times = st.from_regex(r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.,][0-9]+)?", fullmatch=True)

CASES = {
    "tomli_impossible_date": (["a = 1988-02-30"], [st.text() | toml_lines.map("\n".join)]),
    "jsonpatch_true_for_one": ([{"a": 1}, {"a": True}], [documents, documents]),
    "humanize_size_rollover": ([999_999, False], [st.integers(0, 10**24 - 1) | st.integers(0, 10**7), st.booleans()]),
    "tomlkit_backslash_key": ([{"a\\": 1}], [records(scalars | st.booleans())]),
    "tabulate_true_among_floats": ([[["True"], [1.5]]], [rectangles]),
    "isodate_rounded_second": (["12:30:59.9999999"], [times]),
}
