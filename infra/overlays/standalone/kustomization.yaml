# Everything in one namespace, with a PostgreSQL and a Redis of its own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
components:
  - ../../components/stores
  - ../../components/backups
