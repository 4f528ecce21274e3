---
argument_specs:
  main:
    short_description: Bring drives into a known state before they are measured
    options:
      precondition_method:
        description: >-
          How to precondition. `auto` chooses `sequential` for Optane, files and loop devices, and `steady` for other
          drives.
        type: str
        choices: [auto, sequential, random, fill, steady, none]
        default: auto
      precondition_fill_percent:
        description: >-
          The percentage of the drive that `fill` writes.
        type: int
        default: 90
      precondition_round:
        description: >-
          Seconds for each round of `steady`. On a drive larger than 1 TB, this is multiplied by the size in TB.
        type: raw
        default: 60
      precondition_sprandom:
        description: >-
          Let `steady` use fio's `sprandom` where the host's fio has it (3.41 and later).
        type: bool
        default: true
      precondition_format_bytes:
        description: >-
          A sector size, 512 or 4096. Each NVMe drive in `drives_erase` that has another sector size is formatted first.
        type: str
      precondition_power_on:
        description: >-
          What to do if an Optane drive may have been powered on less than three hours ago.
        type: str
        choices: [warn, wait, ignore]
        default: warn
