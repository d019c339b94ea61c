"""Adapters for training libraries. `gymnasium.GymEnv` and `trl.environment_factory` are public."""
