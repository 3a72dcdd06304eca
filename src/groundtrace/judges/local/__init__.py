"""The local judge: an entailment model on the CPU."""
