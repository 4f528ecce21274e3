"""As grubby-bls behaves: an argument that is added or removed takes every one with its key out of every entry."""

import sys
from pathlib import Path

root, *words = sys.argv[1:]
options = dict(word.partition("=")[::2] for word in words)
entries = sorted(
    Path(root, "boot/loader/entries").glob("[0-9]*"), key=lambda path: int(path.name.split("-")[1]), reverse=True
)
if "--default-kernel" in options:
    print(f"/boot/vmlinuz-{entries[0].name}")
elif "--info" in options:
    for index, entry in enumerate(entries if options["--info"] == "ALL" else entries[:1]):
        print(f'index={index}\nkernel="/boot/vmlinuz-{entry.name}"\nargs="{entry.read_text().strip()}"')
else:
    assert options["--update-kernel"] == "ALL"
    added = options.get("--args", "").split()
    keys = {word.partition("=")[0] for word in added + options.get("--remove-args", "").split()}
    template = Path(root, "etc/kernel/cmdline")  # For new kernels; made from an entry if it is missing.
    if not template.exists():
        template.parent.mkdir(parents=True, exist_ok=True)
        template.write_text(entries[-1].read_text())
    for entry in [*entries, template]:
        kept = [word for word in entry.read_text().split() if word.partition("=")[0] not in keys]
        entry.write_text(" ".join(kept + added) + "\n")
