"""Human evaluation: a blinded page of a run's plans, and its answers by planner."""
