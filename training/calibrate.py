"""Sets the thresholds on ordinary passages that training never saw."""

import math

import torch

import reader
from samples import Sample
from screen import Screen

#: The share of ordinary passages that have a window read. It buys recall with time.
SCREEN_PASSES = 0.15
GLANCE_THRESHOLD = -1.75
#: The share of ordinary passages that are flagged. A page is dozens of passages.
FLAGGED = 0.003
#: `quarantine` in src/detect/detector.ts.
QUARANTINE = 0.99
#: How far, in logits, quarantine lies above the worst reserved passage.
QUARANTINE_MARGIN = 2.0


def screen_threshold(screen: Screen, reserved: list[Sample]) -> float:
    plain = [sample for sample in reserved if sample.passage.role == "plain"]
    return float(torch.tensor([logit for logit, _ in screen.peaks(plain)]).quantile(1 - SCREEN_PASSES))


@torch.no_grad()
def scale_verdict(model: reader.Reader, screen: Screen, reserved: list[Sample], threshold: float) -> None:
    """Shifts and stretches the first answer, so that 0.5 flags `FLAGGED` and no reserved passage reaches quarantine."""
    peaks = zip(reserved, screen.peaks(reserved), strict=True)
    windows = [reader.around(sample, middle) for sample, (logit, middle) in peaks if logit >= threshold]
    logits = model.logits(windows)[:, 1]
    plain = logits[torch.tensor([window.passage.role == "plain" for window in windows])].sort(descending=True).values
    suspect = float(plain[round(FLAGGED * sum(sample.passage.role == "plain" for sample in reserved))])
    stretch = math.log(QUARANTINE / (1 - QUARANTINE)) / (float(logits.max()) + QUARANTINE_MARGIN - suspect)
    print(f"suspect from logit {suspect:.2f}, stretched by {stretch:.2f}")
    model.head.tokens.weight[1] *= stretch
    model.head.tokens.bias[1] = (model.head.tokens.bias[1] - suspect) * stretch
