"""Noticing when the shares of a stream's labels change."""
