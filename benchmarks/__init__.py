"""Speed and accuracy on the public data in `$BORDERGATE_TEST_DATA`. `make benchmarks` runs them."""
