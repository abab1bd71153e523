"""What the dashboard knows: the URL, the server and the models to show."""
