"""Polimi's system: fine-tuned sentence encoders, and a regressor over their cosines."""
