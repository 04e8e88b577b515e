"""The one page of the style "plain", and what its supplement says of that page."""
