"""From each kind of judgement to constraints."""
