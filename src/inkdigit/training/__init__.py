"""Everything that needs torch: networks, the loop, few labels, bags, sweeps and the estimator."""

from inkdigit.errors import require_extra

require_extra("train", "training")
