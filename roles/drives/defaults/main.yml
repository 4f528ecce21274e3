---
# Described in meta/argument_specs.yml.
drives_select:
  - pci_id: "8086:2701"  # P4800X
  - pci_id: "8086:4041"  # data centre
  - pci_id: "8086:4140"  # P5800X
  - pci_id: "8086:2700"  # 900P
  - pci_id: "8086:2522"  # Optane Memory
drives_erase: []
drives_erase_signatures: []
drives_read_in_use: false
