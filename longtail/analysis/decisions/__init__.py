"""What was asked, and the rules that turn scores into decisions accordingly."""
