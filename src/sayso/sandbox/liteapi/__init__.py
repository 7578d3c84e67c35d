"""LiteAPI's hotel search and booking calls, from its OpenAPI files. One mount stands in for both of its hosts."""
