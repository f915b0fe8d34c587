"""Many inputs: plan the jobs, then run them."""
