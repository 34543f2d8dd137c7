"""Finds where a failure came or went: among releases, commits or a compiler's passes."""
