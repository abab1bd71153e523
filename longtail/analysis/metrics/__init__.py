"""Every metric, as a record and a function of counts or of scores."""
