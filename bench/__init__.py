"""Speed and memory, as ratios beside peers in one run. `make bench` runs them all."""
