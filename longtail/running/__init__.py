"""Running an experiment from its options. The command line and `longtail.experiment` share it."""
