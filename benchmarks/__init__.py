"""Speed and accuracy on the public data in `$BORDERGATE_TEST_DATA`. `make benchmarks` runs them."""

import os

# As the command does: BLAS's idle threads would spin on a core that infers.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
