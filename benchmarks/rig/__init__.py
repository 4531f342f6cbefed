"""What the benchmarks of the service share: a fake model, a load client and the processes."""
