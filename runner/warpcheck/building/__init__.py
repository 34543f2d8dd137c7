"""Starts compilers and assemblers, and keeps what they made."""
