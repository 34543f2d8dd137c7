"""From a failure to its cause: retries, grouping, blame, reproducers and reduction."""
