"""Plain code that owns everything that must be right every time. It names no domain and no provider.

A message comes in through a `line`, and `turns` routes it. The agent works at the `desk`, which resolves `context`
and moves `requests` as far as a proposal. Only the `gate` goes further. Every adapter call takes the `pipeline`.
The `monitor` follows each booking to its end, and `recovery` finds out what became of a lost answer.
"""
