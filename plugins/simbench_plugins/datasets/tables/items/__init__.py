"""The items: their ids, features and stimuli."""
