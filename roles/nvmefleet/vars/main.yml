---
# False only when the precondition role runs alone.
__nvmefleet_points: "{{ not __precondition_alone | default(false) }}"
