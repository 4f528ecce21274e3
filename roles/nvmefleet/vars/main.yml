---
# False only when the precondition role runs alone.
__nvmefleet_points: "{{ not __precondition_alone | default(false) }}"
__nvmefleet_attaching: "{{ __drives_found.attached | default(false) and not __ladder_ending | default(false) }}"
