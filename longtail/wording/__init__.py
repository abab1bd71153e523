"""The sentences that state a result. Each is made from the numbers, and holds whatever they are."""
