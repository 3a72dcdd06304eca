"""The little that several layers share."""
