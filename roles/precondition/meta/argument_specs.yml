---
argument_specs:
  main:
    short_description: Bring drives into a known state before they are measured
    options:
      precondition_method:
        description: >-
          `sequential` discards the drive and writes it twice. `auto` is `sequential`.
        type: str
        choices: [auto, sequential, none]
        default: auto
