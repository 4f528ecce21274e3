"""Keep what each ansible-playbook of a test session would build again: byte code, and the payloads of modules.

Python loads this file when it starts, because the fixture `caches` puts its folder on PYTHONPATH.
"""

import _imp
import builtins
import gc
import hashlib
import marshal
import os
import sys

CACHE = os.environ["TESTS_CACHE"]
real_compile = builtins.compile


def compile_once(source, filename, mode, flags=0, dont_inherit=False, **options):
    """Ansible's loader of collections and Python's loader of zip files keep no byte code. The key is the source."""
    if flags or options or mode != "exec" or not dont_inherit or not isinstance(source, bytes):
        return real_compile(source, filename, mode, flags, dont_inherit, **options)
    path = f"{CACHE}/{sys.implementation.cache_tag}-{hashlib.sha256(source).hexdigest()}"
    if not os.path.exists(path):
        with open(draft := f"{path}.{os.getpid()}", "wb") as file:
            marshal.dump(real_compile(source, filename, mode, dont_inherit=True), file)
        os.replace(draft, path)
    with open(path, "rb") as file:
        code = marshal.loads(file.read())
    _imp._fix_co_filename(code, filename)
    return code


def share_payloads():
    """Ansible builds each module's payload once for a playbook, under a lock, in a folder that it then deletes."""
    from ansible import constants, release

    os.makedirs(shared := f"{CACHE}/payloads-{release.__version__}", exist_ok=True)
    os.symlink(shared, f"{constants.DEFAULT_LOCAL_TMP}/ansiballz_cache")


builtins.compile = compile_once
gc.set_threshold(100_000)  # These processes are short, and looking for cycles slows their start.
if sys.argv[0].endswith("ansible-playbook"):
    share_payloads()
