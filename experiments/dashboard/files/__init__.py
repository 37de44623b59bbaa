"""The upload page and exports."""
