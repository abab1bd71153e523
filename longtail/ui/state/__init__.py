"""What the dashboard knows: the address, the server and the models to show."""
