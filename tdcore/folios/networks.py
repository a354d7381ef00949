"""Run the small networks in `assets/reader`, which `tools.reader` trains."""

from functools import cache
from threading import Lock

import cv2
import numpy as np

from tdcore.arrays import Floats
from tdcore.paths import assets_folder

_RUNNING = Lock()  # a network keeps its working arrays, so only one thread may use it at a time


@cache
def _load(name: str) -> cv2.dnn.Net:
    # From memory, because OpenCV cannot open every path on Windows.
    return cv2.dnn.readNetFromONNX(np.fromfile(assets_folder() / f"reader/{name}.onnx", np.uint8))


def run_network(name: str, image: Floats) -> Floats:
    """A network's output (channels, h, w) for one image (channels, h, w)."""
    with _RUNNING:
        network = _load(name)
        network.setInput(np.ascontiguousarray(image[None], np.float32))
        return np.array(network.forward()[0])
