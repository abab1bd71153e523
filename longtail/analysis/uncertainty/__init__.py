"""How far a number would move with other test rows and other seeds."""
