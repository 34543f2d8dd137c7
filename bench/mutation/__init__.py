"""The mutation benchmark: damages emitted code at random, and counts what the suite catches by running it."""
