---
__fleet_report_archive: "{{ fleet_report_archive_host or inventory_hostname }}"
