"""What built objects and libraries hold: their kernels, and the tensor instructions in each."""
