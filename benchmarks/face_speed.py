"""Detection and embedding against OpenCV's, and our detector against MTCNN, on one thread."""

import sys
from collections.abc import Callable
from types import SimpleNamespace

import cv2
import numpy as np

from appliance.face.detection import subject
from appliance.face.embedding import embed
from appliance.face.matching import embed_printed
from appliance.unit.home import Home
from benchmarks.data import data_folder, median_ms, picture, rows
from bordergate.output import table
from engines.frame import Frame, Pixels
from engines.store import EngineStore
from export.fetch.tidy import tidy_onnx


def opencv(engines: EngineStore, size: tuple[int, int]) -> Callable[[Pixels], object]:
    """With our graphs, since it cannot load the makers' quantised files. Frames are 640×480."""
    detector, embedder = (
        engines[r].model.checked_path() for r in ("face_detector", "face_embedder")
    )
    graph = tidy_onnx(detector.read_bytes(), (1, 3, size[1], size[0])).SerializeToString()
    finder = cv2.FaceDetectorYN.create(
        "onnx", np.frombuffer(graph, np.uint8), np.array([], np.uint8), size, 0.6
    )
    recogniser, scale = cv2.FaceRecognizerSF.create(str(embedder), ""), size[0] / 640

    def work(pixels: Pixels) -> object:
        seen = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
        small = seen if scale == 1 else cv2.resize(seen, None, None, scale, scale)
        small = cv2.copyMakeBorder(small, 0, size[1] - len(small), 0, 0, cv2.BORDER_CONSTANT)
        return recogniser.feature(recogniser.alignCrop(seen, finder.detect(small)[1][0] / scale))

    return work


def mtcnn() -> Callable[[Pixels], bool]:
    """It wants torchvision for one function. OpenCV has that, and needs no matching torch."""
    import torch

    def batched_nms(boxes, scores, groups, overlap):
        sized = torch.cat([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]], 1).tolist()
        kept = cv2.dnn.NMSBoxesBatched(sized, scores.tolist(), groups.int().tolist(), 0, overlap)
        return torch.as_tensor(np.array(kept), dtype=torch.long)

    for name in ("torchvision", "torchvision.transforms", "torchvision.ops.boxes"):
        sys.modules[name] = SimpleNamespace(batched_nms=batched_nms, functional=None)
    from facenet_pytorch import MTCNN

    torch.set_num_threads(1)
    # As small a face as a gate would take, which spares it the costliest scales.
    network = MTCNN(min_face_size=60)
    return lambda pixels: network.detect(pixels)[0] is not None


def main() -> None:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    engines, folder = Home().engines(), data_folder() / "pad/webcam"
    detector, embedder = engines["face_detector"], engines["face_embedder"]
    every = [picture(folder / row["path"]).pixels for row in rows(folder / "labels.csv")]
    frames = [picture(path).pixels for path in sorted(folder.glob("s[16]/bona_fide_?0.jpg"))]

    def ms(work: Callable[[Pixels], object], among: list[Pixels], runs: int) -> float:
        return median_ms(lambda: [work(pixels) for pixels in among], runs) / len(among)

    def find(pixels: Pixels):
        return subject(detector, Frame(pixels))

    peers = [ms(opencv(engines, size), frames, 9) for size in ((640, 480), detector.size)]
    works = {
        "a frame": lambda pixels: embed(embedder, [find(pixels)], ()),
        "a frame and its mirror image": lambda pixels: embed(embedder, [find(pixels)]),
        "a portrait, descreened too": lambda pixels: embed_printed(engines, [find(pixels)]),
    }
    times = {name: ms(work, frames, 9) for name, work in works.items()}
    table(
        [
            "Detect and embed",
            "ms",
            f"OpenCV at 640×480: {peers[0]:.1f}",
            f"At our size: {peers[1]:.1f}",
        ],
        ([name, f"{t:.1f}", *(f"{peer / t:.1f}×" for peer in peers)] for name, t in times.items()),
    )
    table(
        ["Detector", "Mean ms", f"Frames with a face, of {len(every)}"],
        (
            [name, f"{ms(finds, every, 1):.1f}", str(sum(bool(finds(each)) for each in every))]
            for name, finds in {"ours": find, "MTCNN": mtcnn()}.items()
        ),
    )


if __name__ == "__main__":
    main()
