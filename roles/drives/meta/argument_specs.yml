---
argument_specs:
  main:
    short_description: Find, describe and guard the drives to measure
    options:
      drives_select:
        description: >-
          Which drives, as a list of `{serial:}`, `{wwid:}`, `{model: glob}`, `{pci_id:}`, `{path:}`, `{query:
          JMESPath}` or `{file:, size:}`. The default is Optane.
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
          Consent: the serials or WWIDs that may be overwritten; the path, for a device with neither. Other drives are
          only read.
        type: list
        elements: str
        default: []
      drives_erase_signatures:
        description: >-
          Those of them that may be overwritten though they hold a filesystem, a partition table or another signature.
        type: list
        elements: str
        default: []
      drives_read_in_use:
        description: >-
          Whether a drive in use may be read. Its figures are marked and never pooled.
        type: bool
        default: false
