"""The page of `wekalr report`: `findings` computes, and `sections` only words and draws."""
