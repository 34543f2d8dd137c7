"""From what the user names to configurations: compilers, toolkits, architectures and flags."""
