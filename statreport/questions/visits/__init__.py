"""The report of people who were measured on several occasions."""
