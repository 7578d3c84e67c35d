"""Plain code that owns everything that must be right every time. It names no domain and no provider.

The folders follow a booking from top to bottom, and each imports only from those after it: `inbound`, `turns`,
`agent_api`, `monitor`, `execution`, `planning`, `adapter_calls`, `fields` and `render`.
"""
