---
argument_specs:
  main:
    short_description: Find, describe and guard the drives to measure
    options:
      drives_select:
        description: >-
          The drives to measure, as a list of selectors: `{serial:}`, `{wwid:}`, `{model: glob}`, `{pci_id:}`,
          `{path:}`, `{query: JMESPath}` or `{file:, size:}`. The default selects Optane drives.
        type: list
        elements: raw
        default:
          - pci_id: "8086:2701"
          - pci_id: "8086:4041"
          - pci_id: "8086:4140"
          - pci_id: "8086:2700"
          - pci_id: "8086:2522"
      drives_erase:
        description: >-
          Your consent to erase drives, as a list of serials or WWIDs. Use a path only for a device that has neither.
          Other drives are only read.
        type: list
        elements: str
        default: []
      drives_erase_signatures:
        description: >-
          The drives in `drives_erase` that may be erased even if they contain a filesystem, a partition table or other
          data.
        type: list
        elements: str
        default: []
      drives_read_in_use:
        description: >-
          Whether to run read points on a drive that is in use. The report marks its figures, and never pools them with
          others.
        type: bool
        default: false
