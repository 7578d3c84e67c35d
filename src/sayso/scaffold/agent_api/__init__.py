"""All that a reasoner can see (`snapshot`) and do (`actions`). Nothing here can confirm a card."""
