"""`warpcheck fuzz`: tries generated kernels, reduces those that fail, and groups them by cause."""
