"""What `warpcheck doctor` finds out about a toolchain, and the traps that apply to it."""
