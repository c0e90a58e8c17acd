"""Short-time spectra, on the frames of the pitch track."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from modulo7.plugins.readers.audio.recording import HOP, RATE, Floats, Samples

_BANDS, _CLEARANCE = 8, 7


def window(size: int) -> Samples:
    """Return a Hann window."""
    return np.hanning(size + 1)[:-1].astype(np.float32)


def spectra(samples: Samples, size: int, hop: int = HOP) -> NDArray[np.complex64]:
    """Return a row for the `size` samples around every `hop`-th one."""
    frames = sliding_window_view(np.pad(samples, size // 2), size)[::hop]
    return np.fft.rfft(frames * window(size)).astype(np.complex64, copy=False)


def partials(sizes: NDArray[np.floating]) -> Floats:
    """Keep the magnitudes, from 50 Hz to 4 kHz, that stand well clear of the noise around them."""
    hertz = np.linspace(0, RATE / 2, sizes.shape[1])
    heard = sizes.shape[1] // 2
    # Rumble falls so steeply that its lowest bins would pass for a partial.
    levelled = (sizes * hertz**0.75)[:, :heard].reshape(len(sizes), _BANDS, -1)
    clear = levelled > _CLEARANCE * np.percentile(levelled, 25, axis=2, keepdims=True)
    kept = np.zeros(sizes.shape)
    kept[:, :heard] = (sizes * (hertz > 50))[:, :heard] * clear.reshape(len(sizes), -1)
    return kept
