"""What scores are given and declare, and the errors of their means."""
