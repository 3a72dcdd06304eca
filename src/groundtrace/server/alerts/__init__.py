"""From findings to webhooks: matching, grouping, rates, wording and delivery."""
