"""What the mitosis detectors' cards say besides their figures."""

from .card import Card

SETS = (
    "mitos14_fields", "mitos14_tiles", "amibr_patches", "atnorm_br_patches", "atnorm_md_patches", "glioma_tiles",
    "bach_alarms", "monuseg_nuclei", "monuseg_sites", "breakhis", "ucsb_breast", "brecahad_fields", "icpr12_fields",
    "midesec_fields", "bach_quiet",
)  # fmt: skip
SPLIT = (
    "Trained on the `train` groups, less all of BreCaHAD, three MITOS-ATYPIA-14 slides, one of the two glioma groups "
    "and about one in nine other groups. Those choose the checkpoint. Their whole fields calibrate the detector and "
    "set its threshold, with each laboratory left out in turn; disputed look-alikes and BreCaHAD's unmarked figures "
    "have no weight in that. Measured on `test`."
)
_LIMITS = (
    "The test fields were chosen for having mitoses, which flatters precision. A slide has far fewer.",
    "The probabilities were fitted on under a hundred mitoses, in fields rich in them. Laboratories differ in what "
    "they call a mitosis, and the probabilities shift with that.",
    "The test slide A03 of ICPR12 shows the same tissue as the training slide 03 of MITOS-ATYPIA-14, from another "
    "scanner. Matching landmarks between all of the two sets' pictures found no other overlap, though A04 shares a "
    "number with a training slide. So F1 is also given without those two.",
    "Breast carcinoma in H&E only. The scales of MiDeSeC and BreCaHAD are assumed.",
    "A count needs a pathologist's review. The simulated reviewer is faultless, and adds no mitosis that was missed.",
)
_FAST_LIMITS = (
    "The main ideas (context, a wider gate, every stage's score, ConvNeXt, the added sets) were picked with the test "
    "fields in view, so these figures may flatter. Its numbers were set on groups set aside from `train`.",
    "Recall differs from slide to slide, and on some the count finds under half. Review the candidates under the "
    "threshold too.",
    "Blurred 20x photographs of benign tissue, such as the UCSB set's, give several false figures in each mm².",
    *_LIMITS,
)
_RCNN_LIMITS = (
    *_LIMITS,
    "The backbone has no fifth stage: it ends at stride 16, and the regions' head is two dense layers.",
    "The backbone starts from the COCO ResNet-50 of DETR, and the 17 blocks that ResNet-101 adds start as identities.",
    "It runs on tiles of 128 px with 16 proposals each, in place of 300 an image, and averages two zooms.",
    "Training boxes and masks are model-labelled: thresholded chromatin round the pathologists' points.",
)
CARDS = {
    "mitosis": Card(
        "The last stage of the `fast` detector: ConvNeXt-T without its fourth stage, started from ImageNet, judges the "
        "best candidates. A score is a probability, from all three stages and from how crowded with look-alikes the "
        "0.2 mm round the figure is. The figures are those of the whole detector.",
        SETS, SPLIT, _FAST_LIMITS,
    ),
    "imfrcnn": Card("IMFRCNN: a Mask R-CNN on a dilated ResNet-101, at 0.4 µm per pixel.", SETS, SPLIT, _RCNN_LIMITS),
    "faster_rcnn": Card("The plain Faster R-CNN that IMFRCNN is compared with.", SETS, SPLIT, _RCNN_LIMITS),
}  # fmt: skip
