"""What every environment shares: scenarios, steps, rules, and running them."""
