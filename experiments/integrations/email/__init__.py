"""Email campaigns: experiments whose variants are messages, sent in waves."""
