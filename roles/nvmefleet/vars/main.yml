---
__nvmefleet_attaching: "{{ __drives_found.attached | default(false) and not __ladder_ending | default(false) }}"
