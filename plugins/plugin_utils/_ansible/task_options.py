"""Check a task's arguments against the documentation of its module, so that the two cannot differ."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from typing import Any

import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils._common.errors import BenchError
from .._config.inputs import SPEC_LOADER

PLUGINS = __name__.partition(".plugin_utils.")[0]

Options = dict[str, dict[str, Any]]


def documented_options(module: str) -> Options:
    """The options of one of our modules, with those of its documentation fragments."""
    own = yaml.load(importlib.import_module(f"{PLUGINS}.modules.{module}").DOCUMENTATION, SPEC_LOADER)
    options: Options = own.get("options", {})
    for name in own["extends_documentation_fragment"]:
        fragment = importlib.import_module(f"{PLUGINS}.doc_fragments.{name.rpartition('.')[2]}").ModuleDocFragment
        options |= yaml.load(fragment.DOCUMENTATION, SPEC_LOADER)["options"]
    return options


def checked_arguments(options: Options, given: Mapping[str, Any]) -> dict[str, Any]:
    """Every option's value, which is its default or None if the task does not give it."""
    result = ArgumentSpecValidator(options).validate(dict(given))
    if result.unsupported_parameters:
        unknown, known = (", ".join(sorted(names)) for names in (result.unsupported_parameters, options))
        raise BenchError(f"This module has no option {unknown}. Its options are {known}.")
    if result.error_messages:
        raise BenchError("; ".join(result.error_messages))
    return dict(result.validated_parameters)
