"""The stages of `episode_import`: files to records, records to episodes, episodes to runs."""
