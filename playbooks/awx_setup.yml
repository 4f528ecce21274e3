---
# docs/awx.md describes the variables. awx.awx reads CONTROLLER_HOST and CONTROLLER_OAUTH_TOKEN.
- name: Create the job templates, survey, workflow and schedule in AWX
  hosts: localhost
  gather_facts: false
  vars:
    __name: "{{ awx_setup_name | default('NVMe fleet') }}"
    __organization: "{{ awx_setup_organization | default('Default') }}"
    __slices: "{{ awx_setup_slices | default(1) }}"
    __merging: {fleet_report_slices: "{{ __slices | int }}"}
    __archive_host: "{{ (awx_setup_variables | default({})).fleet_report_archive_host | default(fleet_report_archive_host | default('')) }}"
    __history: "{{ awx_setup_history | default(__archive_host is truthy) is truthy(convert_bool=true) }}"
    __last: "{{ ['history'] if __history else [] }}"
    __known: [project, inventory, credential, organization, name, execution_environment, slices, variables, rrule, enabled, history]
    __unknown: "{{ query('ansible.builtin.varnames', '^awx_setup_') | map('replace', 'awx_setup_', '') | difference(__known) }}"
    # A required question would keep AWX from making the schedule, and a default would override the inventory.
    __survey:
      name: NVMe fleet
      description: An answer overrides the inventory. Leave it empty to use the inventory's value.
      spec:
        - {variable: fio_matrix_suites, question_name: "Suites, with commas", type: text, required: false}
        - {variable: fio_matrix_runtime, question_name: Seconds for each point, type: text, required: false}
        - {variable: nvmefleet_run_id, question_name: The id of a run to attach to, type: text, required: false}
  tasks:
    - name: Check the required variables
      ansible.builtin.assert:
        that:
          - awx_setup_project is defined and awx_setup_inventory is defined and awx_setup_credential is defined
          - __slices | int >= 1
        fail_msg: Give awx_setup_project, awx_setup_inventory and awx_setup_credential, and at least one slice.
        quiet: true

    - name: Refuse a misspelt variable
      ansible.builtin.fail:
        msg: "awx_setup_{{ __unknown[0] }} is not a variable of this playbook. docs/awx.md lists them."
      when: __unknown | length > 0

    - name: Create the job templates
      awx.awx.job_template:
        name: "{{ __name }}: {{ item.title }}"
        organization: "{{ __organization }}"
        project: "{{ awx_setup_project }}"
        inventory: "{{ awx_setup_inventory }}"
        credentials: ["{{ awx_setup_credential }}"]
        execution_environment: "{{ awx_setup_execution_environment | default(omit) }}"
        playbook: "{{ item.playbook }}"
        job_slice_count: "{{ item.slices | default(1) }}"
        forks: 50
        extra_vars: "{{ awx_setup_variables | default({}) | combine(item.variables | default({})) }}"
        ask_limit_on_launch: true
        ask_job_type_on_launch: true
        ask_variables_on_launch: true
      loop:
        - {title: measure, playbook: site.yml, slices: "{{ __slices }}", variables: "{{ __merging }}"}
        - {title: report, playbook: playbooks/report.yml, variables: "{{ __merging }}"}
        - {title: audit, playbook: playbooks/audit.yml}
        - {title: tune, playbook: playbooks/tune.yml}
        - {title: stop, playbook: playbooks/stop.yml}
        - {title: status, playbook: playbooks/status.yml}
        - {title: restore, playbook: playbooks/restore.yml}
        - {title: accept, playbook: playbooks/accept.yml}
        - {title: history, playbook: playbooks/history.yml}
      loop_control:
        label: "{{ item.title }}"

    - name: Create the workflow, with its survey
      awx.awx.workflow_job_template:
        name: "{{ __name }}"
        organization: "{{ __organization }}"
        survey_enabled: true
        survey_spec: "{{ __survey }}"
        ask_limit_on_launch: true
        ask_variables_on_launch: true

    - name: Add the node that judges the history
      awx.awx.workflow_job_template_node:
        workflow_job_template: "{{ __name }}"
        organization: "{{ __organization }}"
        identifier: history
        unified_job_template: "{{ __name }}: history"
        extra_data: {fleet_history_after_run: true}
        state: "{{ 'present' if __history else 'absent' }}"

    - name: Add the node that merges the slices
      awx.awx.workflow_job_template_node:
        workflow_job_template: "{{ __name }}"
        organization: "{{ __organization }}"
        identifier: report
        unified_job_template: "{{ __name }}: report"
        always_nodes: "{{ __last }}"
        state: "{{ 'present' if __slices | int > 1 else 'absent' }}"

    - name: Add the node that measures
      awx.awx.workflow_job_template_node:
        workflow_job_template: "{{ __name }}"
        organization: "{{ __organization }}"
        identifier: measure
        unified_job_template: "{{ __name }}: measure"
        always_nodes: "{{ ['report'] if __slices | int > 1 else __last }}"

    - name: Create the schedule, if there is none
      awx.awx.schedule:
        name: "{{ __name }}"
        organization: "{{ __organization }}"
        unified_job_template: "{{ __name }}"
        rrule: "{{ awx_setup_rrule | default('DTSTART:20260101T020000Z RRULE:FREQ=DAILY;INTERVAL=1') }}"
        enabled: "{{ awx_setup_enabled | default(false) }}"
        state: exists

    - name: Update the schedule's rule or state, if given
      awx.awx.schedule:
        name: "{{ __name }}"
        organization: "{{ __organization }}"
        unified_job_template: "{{ __name }}"
        rrule: "{{ awx_setup_rrule | default(omit) }}"
        enabled: "{{ awx_setup_enabled | default(omit) }}"
      when: awx_setup_rrule is defined or awx_setup_enabled is defined
