"""Which runs train next, and on which workers. Nothing here imports torch."""
