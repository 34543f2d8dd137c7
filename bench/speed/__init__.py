"""The speed benchmark: warpcheck against one CMake-built program for each test file."""
