---
__fleet_report_archive: "{{ fleet_report_archive_host or inventory_hostname }}"
__fleet_report_not_stored: >-
  {{ 'The run was not archived as it should be. The task that copies it says why.'
     if __fleet_report_stored is failed or __fleet_report_stored is unreachable else '' }}
__fleet_report_fails_job: "{{ __fleet_report_written.fails_job | default(false) or __fleet_report_not_stored is truthy }}"
__fleet_report_host_failure: "{{ __fleet_report_written.host_failures[inventory_hostname] | default('') }}"
__fleet_report_fleet_failure: >-
  {{ __fleet_report_written.fleet_failure if __fleet_report_written.fails_job | default(false)
     else __fleet_report_not_stored }}
