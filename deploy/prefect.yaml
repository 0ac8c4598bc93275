# For a team that already has Prefect workers. Secondchair must be installed where they run, and they must
# all see the project's folder. Set SECONDCHAIR_CONFIG to the path of its secondchair.toml there, then:
#   prefect deploy --all --prefect-file deploy/prefect.yaml
name: secondchair
pull: []

deployments:
  - name: secondchair
    entrypoint: secondchair.flows.audit.scheduled
    parameters:
      config: "{{ $SECONDCHAIR_CONFIG }}"
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC
    work_pool:
      name: secondchair
