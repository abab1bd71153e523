"""What any table's columns can show, whether it holds predictions or is for training."""
