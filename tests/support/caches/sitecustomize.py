"""Keep what each ansible-playbook of a test session would build again: byte code, plain YAML and modules' payloads.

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


def once(kind, source, build, form):
    """What `build` gives. The key is the source's content, so an entry is never stale. `form` is marshal or pickle."""
    path = f"{CACHE}/{kind}-{sys.implementation.cache_tag}-{hashlib.sha256(source).hexdigest()}"
    if not os.path.exists(path):
        built = form.dumps(build())
        with open(draft := f"{path}.{os.getpid()}", "wb") as file:
            file.write(built)
        os.replace(draft, path)
    with open(path, "rb") as file:
        return form.loads(file.read())


def compile_once(source, filename, mode, flags=0, dont_inherit=False, **options):
    """Ansible's loader of collections and Python's loader of zip files keep no byte code."""
    if flags or options or mode != "exec" or not dont_inherit or not isinstance(source, bytes):
        return real_compile(source, filename, mode, flags, dont_inherit, **options)
    code = once("code", source, lambda: real_compile(source, filename, mode, dont_inherit=True), marshal)
    _imp._fix_co_filename(code, filename)
    return code


def parse_plain_yaml_once():
    """That is Ansible's settings and routing tables, and our argument specs. Playbooks have another loader."""
    import pickle

    import yaml

    real_load = yaml.load

    def load(stream, Loader):
        if Loader not in (yaml.CSafeLoader, yaml.CBaseLoader):
            return real_load(stream, Loader)
        text = stream.read() if hasattr(stream, "read") else stream
        source = text if isinstance(text, bytes) else text.encode(errors="surrogatepass")
        return once(Loader.__name__, source, lambda: real_load(text, Loader), pickle)

    yaml.load = load


def share_payloads():
    """Ansible builds each module's payload once for a playbook, under a lock, in a folder that it then deletes."""
    from ansible import constants, release

    os.makedirs(shared := f"{CACHE}/payloads-{release.__version__}", exist_ok=True)
    os.symlink(shared, f"{constants.DEFAULT_LOCAL_TMP}/ansiballz_cache")


builtins.compile = compile_once
gc.set_threshold(100_000)  # These processes are short, and looking for cycles slows their start.
if sys.argv[0].endswith("ansible-playbook"):  # Modules and stand-ins must not pay for these imports.
    parse_plain_yaml_once()
    share_payloads()
