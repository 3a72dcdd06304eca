"""Reports as text, JSON Lines and HTML; totals and baselines."""
