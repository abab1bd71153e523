"""What to train and where to keep it. Nothing here imports torch."""
