"""What each paper describes and claims. A claim is its authors', and is never given in place of a measurement."""

from dataclasses import dataclass

from ..review.study import ToolName


@dataclass(frozen=True)
class Claim:
    what: str
    claimed: float | None  # None where the paper gives no such figure
    model: str  # the card that measures it
    figure: str


@dataclass(frozen=True)
class Paper:
    page: str  # in its address
    name: str
    authors: str  # with the year
    title: str
    reference: str
    tool: ToolName
    method: dict[str, str]  # its stages
    claims: tuple[Claim, ...]
    why_they_differ: str
    cards: dict[str, str]  # by model


_UNSEEN, _COPIES = "Accuracy, unseen groups", "Accuracy, copies of training pictures"
_BASELINE = "Accuracy, unseen groups, from size and corners alone"

PAPERS = {
    paper.tool: paper
    for paper in (
        Paper(
            page="pconet",
            name="PCONet",
            authors="Hosain, Mehedi and Kabir, 2022",
            title="PCONet: A Convolutional Neural Network Architecture to Detect Polycystic Ovary Syndrome (PCOS) from "
            "Ovarian Ultrasound Images",
            reference="arXiv:2210.00407",
            tool="pcos",
            method={
                "Picture": "The whole scan, at 224 x 224",
                "Five blocks": "A 3 x 3 convolution and a pooling each, with 32 to 128 filters",
                "Two dense layers": "128 and 256 units, with dropout",
                "Score": "Polycystic or not, from 582,690 weights",
            },
            claims=(
                Claim("PCONet, on unseen patients", 0.9812, "pconet_paper", _UNSEEN),
                Claim("InceptionV3, on unseen patients", 0.9656, "inception", _UNSEEN),
                Claim("PCONet as we train it, on unseen patients", None, "pconet", _UNSEEN),
                Claim("A guess from a picture's size and corners", None, "pconet_paper", _BASELINE),
                Claim("PCONet, on copies of its training pictures", None, "pconet_paper", _COPIES),
                Claim("InceptionV3, on copies of its training pictures", None, "inception", _COPIES),
            ),
            why_they_differ="The claims are for 339 web pictures that were never published, and the public training "
            "set is eight pictures copied many times. The paper's recipe comes near its claim on such copies, but on "
            "other patients it does no better than a guess that never sees the ovary.",
            cards={
                "ovary": "Our ovary finder",
                "follicles": "Our follicle finder",
                "pconet": "PCONet, as we train it",
                "pconet_paper": "PCONet, by the paper's recipe",
                "inception": "InceptionV3",
            },
        ),
        Paper(
            page="imfrcnn",
            name="IMFRCNN",
            authors="Ali Khan and Arputha Rathina, 2026",
            title="Improvised mask faster recurrent convolutional neural network for breast cancer classification "
            "using histopathology images",
            reference="doi:10.11591/ijai.v15.i2.pp1999-2008",
            tool="histopathology",
            method={
                "Field": "H&E, in tiles",
                "ResNet-101": "Three convolutions are dilated, so that small nuclei survive",
                "Proposals": "Boxes that may hold a figure",
                "Heads": "Mitotic or not, a better box, and a mask",
            },
            claims=(
                Claim("IMFRCNN, F-score", 0.955, "imfrcnn", "F1, pooled"),
                Claim("Our fast detector, F-score", None, "mitosis", "F1, pooled"),
                Claim(
                    "IMFRCNN, mean average precision", 0.262, "imfrcnn", "mAP on ICPR12, over box overlaps 0.5 to 0.95"
                ),
                Claim(
                    "Benign or malignant: the claim is an accuracy, and ours an AUC",
                    0.965,
                    "tissue",
                    "AUC for carcinoma on breakhis, with that set left out",
                ),
            ),
            why_they_differ="The paper names BreakHis as its data, which has no mitosis labels, so its F-score cannot "
            "be repeated as published. We measure against pathologists' marks, after a shorter training of a "
            "smaller backbone.",
            cards={
                "mitosis": "Our fast detector",
                "candidates": "Its first stage",
                "screen": "Its second stage",
                "imfrcnn": "IMFRCNN",
                "imfrcnn_short": "IMFRCNN, short run",
                "faster_rcnn": "Faster R-CNN, short run",
                "tissue": "Benign or malignant",
            },
        ),
        Paper(
            page="echo-morphology",
            name="Thyroid echo-morphology",
            authors="Seabra and Fred, 2009",
            title="A Biometric Identification System Based on Thyroid Tissue Echo-Morphology",
            reference="doi:10.5220/0001556501860193",
            tool="thyroid",
            method={
                "Contour": "A snake, pulled from a few clicks by gradient vector flow",
                "Reflectivity": "The tissue's Rayleigh parameter, without its speckle",
                "Features": "Nine numbers from each of six windows",
                "Identity": "Three principal components, and one Gaussian a person",
            },
            claims=(
                Claim(
                    "The paper's MAP classifier, right person of ten", 0.9, "matcher", "First of ten, the paper's MAP"
                ),
                Claim("Our matcher, right person of ten", None, "matcher", "Right person first of ten"),
            ),
            why_they_differ="The paper's 0.90 is from windows of the same lobe, in ten people on one scanner setting. "
            "We search with a second picture, of nodules from a public set, which is a harder test.",
            cards={"contour": "Our outline", "matcher": "Our matcher, and the paper's classifiers"},
        ),
    )
}
