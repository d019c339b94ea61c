# The email environment answers at the root. The others are under /envs/calendar and /envs/office.
spec_version: 1
name: playthrough
version: 0.1.0
type: space
runtime: fastapi
app: app:app
port: 7860
validation:
  reward:
    range: [0.0, 1.0]
    floor_margin: 0.1
  resources:
    cpu: 1
    memory_mb: 1024
    disk_mb: 2048
    episode_timeout_s: 1200
  capabilities:
    verifier:
      kind: reward_channel
    task_api: true
  types:
    tags: [email, calendar, tool-use]
