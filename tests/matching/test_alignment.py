import numpy as np
import pytest

from modulo7.matching.alignment import Channel, Profile


def pair_score(profile, row, note):
    score = profile.rewards[row]
    for (low, high, slope, cap), value in zip(profile.channels, note, strict=True):
        score -= min(cap, slope * max(low[row] - value, value - high[row], 0))
    return score


def reference(profile, target, local):
    """Gotoh's algorithm, as the textbooks give it."""
    rows, columns, worst = len(profile.rewards), len(target), -(10**9)
    best, across, down = ({} for _ in range(3))
    for i in range(rows + 1):
        for j in range(columns + 1):
            if i == 0 or j == 0:
                best[i, j] = 0 if local or i == j else -profile.gap_open - (i + j - 1) * profile.gap_extend
                across[i, j] = down[i, j] = worst
                continue
            across[i, j] = max(across[i, j - 1] - profile.gap_extend, best[i, j - 1] - profile.gap_open)
            down[i, j] = max(down[i - 1, j] - profile.gap_extend, best[i - 1, j] - profile.gap_open)
            paired = best[i - 1, j - 1] + pair_score(profile, i - 1, target[j - 1])
            best[i, j] = max(paired, across[i, j], down[i, j], 0 if local else worst)
    return max(best.values()) if local else best[rows, columns]


def random_case(seed, scale=1):
    chance = np.random.default_rng(seed)
    rows, channel_count = chance.integers(1, 14), chance.integers(1, 4)
    lows = chance.integers(-3, 4, (channel_count, rows))
    channels = [
        Channel(low, low + chance.integers(0, 2, rows), 2 * scale, int(chance.integers(1, 7)) * scale)
        for low in lows
    ]
    extend = int(chance.integers(1, 3)) * scale
    profile = Profile(
        chance.integers(2, 9, rows) * scale, channels, extend + int(chance.integers(0, 4)) * scale, extend
    )
    sizes = chance.integers(0, 25, 70)
    ends = sizes.cumsum()
    return profile, chance.integers(-3, 4, (channel_count, ends[-1])), ends - sizes, ends


@pytest.mark.parametrize("local", [True, False])
@pytest.mark.parametrize(("seed", "scale"), [*((seed, 1) for seed in range(10)), (10, 5_000)])
def test_the_kernel_gives_the_reference_scores(seed, scale, local):
    profile, targets, starts, ends = random_case(seed, scale)
    expected = [
        reference(profile, targets[:, start:end].T, local) for start, end in zip(starts, ends, strict=True)
    ]
    assert profile.scan(targets, starts, ends, local=local).scores.tolist() == expected


@pytest.mark.parametrize("seed", range(10))
def test_a_trace_earns_the_scanned_score_and_ends_where_the_scan_says(seed):
    profile, targets, starts, ends = random_case(seed)
    for start, end, score, row, column in zip(
        starts, ends, *profile.scan(targets, starts, ends), strict=True
    ):
        if not score:
            continue
        alignment = profile.trace(targets[:, start:end])
        earned, last_gap = 0, None
        for i, j in alignment.pairs:
            gap = "query" if i < 0 else "target" if j < 0 else None
            if gap:
                earned -= profile.gap_extend if gap == last_gap else profile.gap_open
            else:
                earned += pair_score(profile, i, targets[:, start + j])
            last_gap = gap
        assert earned == alignment.score == score
        assert alignment.pairs[-1].tolist() == [row, column]
