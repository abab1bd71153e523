"""Training in torch. No other part of Longtail imports it."""
