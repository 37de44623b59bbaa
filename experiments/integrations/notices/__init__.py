"""Passes notices on to webhooks, and to members by email."""
