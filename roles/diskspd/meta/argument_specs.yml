---
argument_specs:
  main:
    short_description: Precondition and measure a Windows host with DiskSpd (preview)
    options:
      diskspd_path:
        description: >-
          The DiskSpd program on the hosts, as a full path or a name on the system's `PATH`.
        type: str
        default: diskspd.exe
