"""Where records come from: the `Source` base class, and each format of file."""
