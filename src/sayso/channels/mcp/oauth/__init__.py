"""OAuth 2.1 for hosts that cannot send a fixed header.

A host registers (`clients`), the user allows it (`consent`), and it spends its code for tokens (`tokens`). Nothing is
stored until a signed-in user allows it. `sdk_routes`, `provider` and `clients` import the SDK, so `routes` loads
them late.
"""
