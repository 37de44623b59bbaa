"""Events from Amazon SES, by way of SNS."""
