from hypothesis import given
from hypothesis import strategies as st

from nlpfcis.encoder.windows import cut_windows, group_passes, share_out


@given(st.integers(0, 3000), st.integers(2, 200), st.floats(0, 0.99))
def test_every_piece_is_kept_once_with_context_around_it(total, size, share):
    overlap = int(size * share)
    windows = cut_windows(5, 5 + total, size=size, overlap=overlap)
    assert [piece for w in windows for piece in range(w.keep_start, w.keep_end)] == list(range(5, 5 + total))
    for window in windows:
        assert window.end - window.start <= size
        assert window.keep_start - window.start >= overlap // 2 or window.start == 5
        assert window.end - window.keep_end >= overlap // 2 or window.end == 5 + total


@given(st.lists(st.integers(3, 384)))
def test_passes_hold_each_sequence_once_with_little_padding(lengths):
    passes = list(group_passes(lengths, longest=384, pieces=1000))
    assert sorted(member for _, members in passes for member in members) == list(range(len(lengths)))
    for padded, members in passes:
        assert padded * len(members) <= 1000
        assert all(lengths[member] <= padded <= lengths[member] * 1.125 + 1 for member in members)


@given(st.lists(st.integers(3, 128)), st.integers(1, 8))
def test_shares_hold_each_pass_once_and_are_even(sizes, threads):
    shares = [sizes[share] for share in share_out(sizes, pieces=500, threads=threads)]
    assert [size for share in shares for size in share] == sizes
    assert all(0 < sum(share) <= max(500 + 128, 64 * threads) for share in shares)
    if sum(sizes) > 256 * threads:
        assert len(shares) >= threads
