"""Causes faults under load, on loopback, and checks that nothing acknowledged is lost or doubled."""
