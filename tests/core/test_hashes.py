"""Released digests and stored scenarios depend on the exact text that is hashed."""

import hashlib
import json

from hypothesis import given
from hypothesis import strategies as st

from envcore.core.data import content_hash

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@given(VALUES)
def test_it_is_the_hash_of_the_standard_librarys_sorted_json(value):
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    assert content_hash(value) == hashlib.sha256(text.encode()).hexdigest()
