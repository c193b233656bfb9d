"""The models. Each has a `fit` that returns a `Fitted`."""
