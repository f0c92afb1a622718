"""A window on an image, resampled to a square, and the way back."""

from dataclasses import dataclass

import cv2
import numpy as np


@dataclass(frozen=True, eq=False)
class Crop:
    centre: np.ndarray  # [x, y] in image pixels
    extent: np.ndarray  # [width, height] in image pixels
    size: int  # side of the square, in crop pixels

    @classmethod
    def square_round(cls, points: np.ndarray, margin: float, size: int) -> "Crop":
        """The square that holds the points, widened by the share `margin`."""
        low, high = points.min(axis=0), points.max(axis=0)
        return cls((low + high) / 2, np.full(2, (high - low).max() * (1 + margin)), size)

    @classmethod
    def whole(cls, shape: tuple[int, ...], size: int) -> "Crop":
        """The square that holds a whole image of this shape."""
        return cls.square_round(np.array([[0, 0], [shape[1], shape[0]]]) - 0.5, 0, size)

    @property
    def step(self) -> np.ndarray:
        """Image pixels a crop pixel, [x, y]."""
        return self.extent / self.size

    def to_crop(self, points: np.ndarray) -> np.ndarray:
        return (points - self.centre) / self.step + (self.size - 1) / 2

    def to_image(self, points: np.ndarray) -> np.ndarray:
        return (points - (self.size - 1) / 2) * self.step + self.centre

    def cut(self, image: np.ndarray) -> np.ndarray:
        """The window's pixels, averaged where it shrinks the image."""
        corner = self.to_image(np.zeros(2))
        reach = 2 * self.step + 2
        limit = np.array(image.shape[1::-1])
        low = np.floor(corner - reach).clip(0, limit - 1).astype(int)
        high = np.ceil(corner + self.extent + reach).clip(low + 1, limit).astype(int)
        part = image[low[1] : high[1], low[0] : high[0]]
        if self.step.max() > 1.2:
            sigma = np.sqrt(np.maximum(self.step**2 - 1, 0.01)) * 0.4
            part = cv2.GaussianBlur(part, (0, 0), sigmaX=sigma[0], sigmaY=sigma[1])
        matrix = np.column_stack([np.diag(self.step), corner - low])
        return cv2.warpAffine(part, matrix, (self.size, self.size), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def standardise(grey: np.ndarray) -> np.ndarray:
    """Zero mean and about unit spread, so that gain does not reach a network."""
    values = grey.astype(np.float32)
    return (values - values.mean()) / (values.std() + 4)
