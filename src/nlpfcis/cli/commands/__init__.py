"""A module a command, with a function of the same name. Heavy imports wait until it runs."""
