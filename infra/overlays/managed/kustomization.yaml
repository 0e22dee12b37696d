# For a PostgreSQL and a Redis that others run, and a cluster with the Prometheus Operator.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - network.yaml
components:
  - ../../components/monitoring
  - ../../components/backups
patches:
  # Whoever runs PostgreSQL backs it up.
  - target: {kind: CronJob, name: "tendsto-.*-records"}
    patch: "{$patch: delete, apiVersion: batch/v1, kind: CronJob, metadata: {name: any}}"
