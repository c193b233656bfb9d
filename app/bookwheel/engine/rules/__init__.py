"""All rules on what may be shown, and what may be named."""
