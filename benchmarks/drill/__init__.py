"""Causes faults under load, and checks that nothing acknowledged is lost or doubled."""
