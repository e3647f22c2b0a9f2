"""Learning from a history. Only these modules need scikit-learn and scipy, so nothing imports them until it trains."""
