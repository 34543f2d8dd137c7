"""Results, formatted for people and for CI systems."""
