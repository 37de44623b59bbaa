"""The Django settings of the API."""
