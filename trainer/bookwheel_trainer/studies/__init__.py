"""Two published studies, repeated: the carousel paper and the Jester jokes."""
