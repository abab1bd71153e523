"""Every number that Longtail shows, as a pure function of predictions and a decision."""
