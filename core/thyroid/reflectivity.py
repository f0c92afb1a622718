"""The Rayleigh parameter under the speckle, by total-variation estimation (Seabra and Fred 2009).

With f = log x, the energy is `sum(y²/2 exp(-f) + f) + alpha sum(sqrt(|gradient f|² + eps))`.
"""

import cv2
import numpy as np

ALPHA = 1.5
EPS = 0.01
_MOST_PIXELS = 50_000


def differences(f: np.ndarray) -> np.ndarray:
    """(2, height, width): each value less the one above it, and less the one to its left."""
    slopes = np.zeros((2, *f.shape), f.dtype)
    np.subtract(f[1:], f[:-1], out=slopes[0, 1:])
    np.subtract(f[:, 1:], f[:, :-1], out=slopes[1, :, 1:])
    return slopes


def gather(flux: np.ndarray) -> np.ndarray:
    """The transpose of `differences`."""
    total = np.zeros_like(flux[0])
    total[1:] += flux[0, 1:]
    total[:-1] -= flux[0, 1:]
    total[:, 1:] += flux[1, :, 1:]
    total[:, :-1] -= flux[1, :, 1:]
    return total


def energy(f: np.ndarray, power: np.ndarray, alpha: float = ALPHA) -> float:
    """`power` is y²/2."""
    variation = np.sqrt((differences(f) ** 2).sum(axis=0) + EPS)
    return float((power * np.exp(-f) + f + alpha * variation).sum(dtype=np.float64))


def reflectivity(speckle: np.ndarray) -> np.ndarray:
    """The map x for an image of amplitudes y. A large one is solved on blocks, with the energy scaled to match."""
    power = np.maximum(speckle.astype(np.float32), 0.5) ** 2 / 2
    block = np.sqrt(power.size / _MOST_PIXELS)
    if block <= 1:
        return np.exp(_minimise(power, ALPHA))
    coarse = cv2.resize(power, None, fx=1 / block, fy=1 / block, interpolation=cv2.INTER_AREA)
    return np.exp(cv2.resize(_minimise(coarse, float(ALPHA / block)), power.shape[::-1]))


def _minimise(power: np.ndarray, alpha: float) -> np.ndarray:
    """Newton's method in its primal-dual form (Chan, Golub and Mulet 1999), which takes full steps from the start."""
    f = np.log(cv2.GaussianBlur(power, (0, 0), 2))
    dual = np.zeros((2, *f.shape), np.float32)
    level = energy(f, power, alpha)
    for _ in range(30):
        fit, slopes = power * np.exp(-f), differences(f)
        length = np.sqrt((slopes**2).sum(axis=0) + EPS)
        unit = slopes / length
        straight = (1 - dual * unit) / length
        cross = -(dual[0] * unit[1] + dual[1] * unit[0]) / (2 * length)
        step = _newton_step(fit, alpha * straight, alpha * cross, fit - 1 - alpha * gather(unit)).clip(-3, 3)
        while (lower := energy(f + step, power, alpha)) > level and np.abs(step).max() > 1e-4:
            step /= 2
        change = differences(step)
        dual = unit + straight * change + cross * change[::-1]
        dual /= np.maximum(np.sqrt((dual**2).sum(axis=0)), 1)
        f, gain, level = f + step, level - lower, lower
        if gain < 1e-4 * f.size:
            break
    return f


def _newton_step(fit: np.ndarray, straight: np.ndarray, cross: np.ndarray, downhill: np.ndarray) -> np.ndarray:
    """The Hessian has seven bands: each pixel is tied to the ones above it and to its left, and those to each other."""
    from scipy.sparse import diags_array  # slow to import, and an outline or a report does without it
    from scipy.sparse.linalg import cg

    (up, left), both, width = straight, cross, fit.shape[1]
    up[0] = left[:, 0] = both[0] = both[:, 0] = 0
    diagonal = fit + up + left + 2 * both
    diagonal[:-1] += up[1:]
    diagonal[:, :-1] += left[:, 1:]
    bands = [-(up + both).ravel()[width:], -(left + both).ravel()[1:], np.roll(both, -1).ravel()[width - 1 :]]
    offsets = [0, width, 1, width - 1, -width, -1, 1 - width]
    hessian = diags_array([diagonal.ravel(), *bands, *bands], offsets=offsets)
    solution, _ = cg(hessian, downhill.ravel(), rtol=0.1, maxiter=14, M=diags_array(1 / diagonal.ravel()))
    return np.asarray(solution).reshape(fit.shape)
