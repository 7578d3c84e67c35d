"""Channels translate and render. They decide nothing."""
