"""The TMA system: a random forest over lexical, embedding and date features."""
