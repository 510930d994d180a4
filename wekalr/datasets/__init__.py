"""The benchmarks, the demo sets and the generators."""
