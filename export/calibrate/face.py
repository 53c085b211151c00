"""A match threshold for a site's own people and cameras."""

from bisect import bisect_left

import numpy as np

from appliance.errors import InputError
from appliance.face.calibration import FaceCalibration
from export.evaluate.match_rates import Comparisons
from export.evaluate.rates import trials_to_show

# BSI TR-03121 allows a gate no more.
HIGHEST_FMR = 0.001
# Where a model has no such figure: the share of different people's pairs that pass for one person.
_INCOHERENT_SHARE = 0.002
_LOWEST_THRESHOLD, _HIGHEST_THRESHOLD = 0.1, 0.999
_FEWEST_PEOPLE = 30


def bounded_threshold(comparisons: Comparisons, fmr: float, source: object) -> float:
    """The lowest at which the FMR's whole interval is within `fmr`; or else no pair matches."""
    impostor = comparisons.impostor.compared
    if not comparisons.can_show(fmr):
        raise InputError(
            f"{impostor.independent:,} independent pairs of different people cannot show an FMR of "
            f"{fmr:g}. That takes {trials_to_show(fmr):,}: add people, or choose a higher --fmr.",
            source,
        )
    if (people := len(np.unique(comparisons.genuine.compared.first))) < _FEWEST_PEOPLE:
        cause = f"only {people} people have two pictures that are labelled as of one person"
        raise InputError(f"{cause}. A calibration needs {_FEWEST_PEOPLE}.", source)

    def is_too_many(false_matches: int) -> bool:
        rate = impostor.rate(impostor.scores >= comparisons.threshold_allowing(false_matches))
        return rate is None or rate.high > fmr

    allowed = bisect_left(range(1, int(fmr * len(impostor.scores)) + 1), True, key=is_too_many)
    threshold = float(np.ceil(comparisons.threshold_allowing(allowed) * 1e4) / 1e4)
    return min(max(threshold, _LOWEST_THRESHOLD), _HIGHEST_THRESHOLD)


def with_threshold(
    before: FaceCalibration | None, threshold: float, comparisons: Comparisons
) -> FaceCalibration:
    if before:
        return before.model_copy(update={"threshold": threshold})
    least = comparisons.threshold_allowing(
        int(_INCOHERENT_SHARE * len(comparisons.impostor.compared.scores))
    )
    return FaceCalibration(threshold=threshold, least_coherence=max(least, _LOWEST_THRESHOLD))
