---
# A real fleet. Copy this folder, edit it, and look before you leap:
#   ansible-playbook -i my-fleet site.yml -l optane_hosts --check
optane_hosts:
  hosts:
    db1.example.com:
      # Consent, by serial, in quotes. --check lists each host's serials. Everything on these drives is lost.
      drives_erase: ["PHKS0000000001", "PHKS0000000002"]
    db2.example.com:
      drives_erase: ["PHKS0000000003"]
      # This one still holds an old filesystem, which takes a second consent.
      drives_erase_signatures: ["PHKS0000000003"]
    # No consent: its idle drives are only read.
    db3.example.com:

# A few of them to try things on first, with -l canaries.
canaries:
  hosts:
    db1.example.com:
