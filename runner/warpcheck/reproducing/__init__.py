"""Takes a failure out of warpcheck: as one file, and then as a smaller one."""
