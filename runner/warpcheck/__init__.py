"""Conformance suite and compatibility harness for GPU toolchains."""

__version__ = "0.3.0"
