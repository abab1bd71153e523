"""What a run is: its remedy, learner, rows and key. Nothing here imports torch."""
