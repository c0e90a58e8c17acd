"""Short-time spectra, on the frames of the pitch track."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from modulo7.plugins.readers.audio.recording import HOP, Samples


def window(size: int) -> Samples:
    """Return a Hann window."""
    return np.hanning(size + 1)[:-1].astype(np.float32)


def spectra(samples: Samples, size: int, hop: int = HOP) -> NDArray[np.complex64]:
    """Return a row for the `size` samples around every `hop`-th one."""
    frames = sliding_window_view(np.pad(samples, size // 2), size)[::hop]
    return np.fft.rfft(frames * window(size)).astype(np.complex64, copy=False)
