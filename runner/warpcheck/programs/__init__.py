"""Whole-program tests, ours and users': where they are, what their directives say, and a project's flags."""
