---
fleet_history_sources: []
fleet_history_since:
fleet_history_after_run: false
