"""The real monitoring programs, each on loopback in a private directory, with the configuration that we ship."""
