"""Stands in for DiskSpd 2.2. It notes its command line and does no I/O. A point lasts while a file `hold` exists."""

import os
import re
import sys
import time
from pathlib import Path


def report(options, target, ios=1000):
    writes = ios * int(options["w"]) // 100
    size = int(options["b"].removesuffix("k")) * (1024 if options["b"].endswith("k") else 1)
    sides = {name: count for name, count in (("Read", ios - writes), ("Write", writes)) if count}
    buckets = "".join(
        f"<Bucket><Percentile>{percent}</Percentile>"
        + "".join(f"<{side}Milliseconds>{ms:.3f}</{side}Milliseconds>" for side in sides)
        + "</Bucket>"
        for percent, ms in ((0, 0.008), (50, 0.011), (99, 0.019), (99.9, 0.04), (100, 0.09))
    )
    means = "".join(f"<Average{side}Milliseconds>0.012</Average{side}Milliseconds>" for side in sides)
    latency = f"<Latency>{means}{buckets}</Latency>" * ("L" in options)
    counts = "".join(
        f"<{side}Bytes>{n * size}</{side}Bytes><{side}Count>{n}</{side}Count>" for side, n in sides.items()
    )
    return f"""<Results>
<Profile><TimeSpans><TimeSpan><Duration>{options["d"]}</Duration><Targets><Target><Path>{target}</Path>
<BlockSize>{size}</BlockSize><DisableOSCache>true</DisableOSCache>{"<Random>4096</Random>" * ("r" in options)}
<RequestCount>{options["o"]}</RequestCount><WriteRatio>{options["w"]}</WriteRatio>
<ThreadsPerFile>{options["t"]}</ThreadsPerFile></Target></Targets></TimeSpan></TimeSpans></Profile>
<TimeSpan><TestTimeSeconds>{options["d"]}.00</TestTimeSeconds>{latency}
<Thread><Target><IOCount>{ios}</IOCount>{counts}</Target></Thread></TimeSpan>
</Results>"""


if __name__ == "__main__":
    *flags, target = sys.argv[1:]
    options = dict(re.fullmatch(r"-([dWbwrsotSLRB])(\w*)", flag).groups() for flag in flags)
    machine = Path(os.environ["MACHINE"])
    if not (target.startswith("#") or os.path.isfile(target)):
        sys.exit(f"Error opening file: {target} [2]")
    with machine.with_name("commands").open("a") as log:
        print(*sys.argv[1:], file=log)
    while "L" in options and options["w"] != "0" and machine.with_name("hold").exists():
        time.sleep(0.1)
    print(report(options, target))
