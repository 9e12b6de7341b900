"""Translation to English, with Opus-MT or another sequence-to-sequence model."""
