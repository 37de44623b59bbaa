"""Tables that people bring (CSV and spreadsheets) and take away (exports)."""
