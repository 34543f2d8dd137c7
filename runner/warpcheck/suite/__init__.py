"""What there is to run: cases, the features that they need, known issues, and the jobs that build them."""
