"""From a failure to its cause: grouping, blame, bisection, reproducers and reduction."""
