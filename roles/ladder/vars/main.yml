---
# The roles whose steps come before the first rung. ladder.yml empties it for --skip-tags precondition.
__ladder_plan_roles: [precondition]

# A host that is still measuring this rung, for an earlier call, has its settings already.
__ladder_tunes: "{{ __ladder_measures and __drives_found.running_rung != __ladder_rung }}"
