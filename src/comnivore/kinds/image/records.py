"""How the encoders, views and masks of images are saved. `docs/model-format.md` lists them."""

from comnivore.encoders.image import ImagePreprocessing
from comnivore.encoders.pinned import pinned_record
from comnivore.kinds.image.masks.attention import AttentionMask
from comnivore.kinds.image.masks.files import MaskFiles
from comnivore.kinds.image.masks.segmentation import SegmentationMask
from comnivore.kinds.image.own_code import OwnImageEncoder
from comnivore.kinds.image.pixels import Pixels
from comnivore.kinds.image.pretrained import Pretrained
from comnivore.kinds.image.views import plain, subject
from comnivore.kinds.image.views.view import Chain
from comnivore.kinds.image.words.class_names import ClassNames
from comnivore.kinds.image.words.cover import CoverWords
from comnivore.storage.records import Record

RECORDS = (
    pinned_record("image model", Pretrained),
    Record("image preprocessing", ImagePreprocessing, "side", "mean", "std"),
    Record("pixels", Pixels, "side"),
    Record("own image encoder", OwnImageEncoder, "function"),
    Record("image views", Chain, "name", "steps"),
    Record("grayscale view", plain.Grayscale),
    Record("black and white view", plain.BlackAndWhite, "level"),
    Record("blur view", plain.Blur, "radius"),
    Record("crop view", plain.Crop, "box"),
    Record("cover view", plain.Cover, "box"),
    Record("own image view", plain.OwnView, "function"),
    Record("subject view", subject.Subject, "mask"),
    Record("background view", subject.Background, "mask"),
    Record("zoom view", subject.Zoom, "mask"),
    Record(
        "cover words view",
        CoverWords,
        *("name", "encoder", "words", "word_vectors", "label_vectors"),
        *("side", "threshold", "one_pass"),
    ),
    Record("class names", ClassNames, "vectors"),
    Record("attention mask", AttentionMask, "encoder"),
    Record("mask files", MaskFiles, "folder"),
    pinned_record("segmentation mask", SegmentationMask),
)
