"""Many episodes by one agent: batches, baselines and reference scores."""
