"""An array on disk behaves as one in memory."""

import pickle

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from verif.totals.storage import Spilled


@given(st.integers(0, 10**6), st.lists(st.integers(1, 4), min_size=1, max_size=4), st.booleans())
def test_any_box_reads_and_writes_as_in_numpy(seed, shape, listed):
    rng = np.random.default_rng(seed)
    expected = np.zeros(shape, np.float32)
    spilled = Spilled(tuple(shape), np.float32, rows_at=rng.integers(len(shape)))
    for _ in range(4):
        firsts = rng.integers(shape)
        key = [slice(a, rng.integers(a, n) + 1) for a, n in zip(firsts, shape, strict=True)]
        key[0] = rng.permutation(shape[0])[firsts[0] :] - 1 if listed else key[0]
        key = tuple(key[: rng.integers(len(key)) + 1])
        np.testing.assert_array_equal(spilled[key], expected[key])
        spilled[key] = expected[key] = rng.random(expected[key].shape)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(spilled)), expected)
