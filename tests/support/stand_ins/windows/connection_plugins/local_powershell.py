"""A local connection that prefers PowerShell modules, as winrm, psrp and ssh to Windows do."""

from ansible.plugins.connection import local

DOCUMENTATION = local.DOCUMENTATION.replace("name: local", "name: local_powershell")


class Connection(local.Connection):
    module_implementation_preferences = (".ps1", ".exe", "")
