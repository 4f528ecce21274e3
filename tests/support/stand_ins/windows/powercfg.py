"""Stands in for powercfg, on a German Windows."""

import json
import os
import sys
from pathlib import Path

path, (verb, *given) = Path(os.environ["MACHINE"]), sys.argv[1:]
machine = json.loads(path.read_text())
plans, before = machine["plans"], json.dumps(machine)
if verb == "/getactivescheme":
    print(f"GUID des Energieschemas: {machine['active']}  (Ausbalanciert)")
elif verb == "/hibernate":
    machine["registry"]["HibernateEnabled"] = {"on": 1, "off": 0}[given[0]]
elif given[0] not in plans or (verb == "/delete" and given[0] == machine["active"]):
    sys.exit("Das angegebene Energieschema ist nicht vorhanden.")
elif verb in ("/query", "/qh"):
    print(f"GUID des Energieschemas: {given[0]}")
    for value in (value for name, value in plans[given[0]].items() if name in given[2:]):
        print(f"Maximum: 0xffffffff\nWechselstrom: {value:#010x}\nGleichstrom: 0x00000007")
elif verb == "/duplicatescheme":
    plans[given[1]] = plans[given[0]]
elif verb == "/setacvalueindex":
    plans[given[0]][given[2]] = int(given[3])
elif verb == "/setactive":
    machine["active"] = machine.get("policy", given[0])
elif verb == "/delete":
    del plans[given[0]]
elif verb != "/changename":
    sys.exit(f"{verb} ist unbekannt.")
if json.dumps(machine) != before:
    path.write_text(json.dumps(machine))
