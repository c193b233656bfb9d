"""What one worker holds, and how it keeps that current."""
